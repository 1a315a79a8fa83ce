from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0017_webhook_index")]

    operations = [
        migrations.AddField(
            model_name="link",
            name="ended_message",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="link",
            name="password_hash",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="link",
            name="reserved",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="link",
            name="restorable",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="link",
            name="starts_at",
            field=models.DateTimeField(blank=True, null=True, verbose_name="starts"),
        ),
    ]
