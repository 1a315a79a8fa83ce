from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0013_token_limits")]

    operations = [
        migrations.AddField(
            model_name="trace", name="failing_since", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="trace", name="broken_since", field=models.DateTimeField(null=True)
        ),
        migrations.AlterField(
            model_name="notice",
            name="trouble",
            field=models.CharField(
                choices=[
                    ("blocked", "blocked"),
                    ("warned", "warned"),
                    ("dead", "page gone"),
                    ("broken", "broken"),
                ],
                max_length=10,
            ),
        ),
    ]
