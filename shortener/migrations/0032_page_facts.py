from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0031_earlier_sign_ups")]

    operations = [
        migrations.AddField("trace", "page", models.JSONField(null=True)),
        migrations.AddField("trace", "earlier_pages", models.JSONField(null=True)),
    ]
