from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0027_provider_sessions")]

    operations = [
        migrations.AddField(
            model_name="link",
            name="postponement",
            field=models.CharField(
                choices=[
                    ("waiting", "It waits for the first person to go on"),
                    ("ended", "It no longer waits, but has not run yet"),
                ],
                editable=False,
                max_length=10,
                null=True,
            ),
        ),
    ]
