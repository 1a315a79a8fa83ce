from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shortener", "0007_feed_uploads"),
    ]

    operations = [
        migrations.AddField(
            model_name="link",
            name="expiry_zone",
            field=models.TextField(editable=False, null=True),
        ),
    ]
