from django.db import migrations, models


class Migration(migrations.Migration):
    """The `migrate` command fills this table, and then encrypts the stored second factors."""

    dependencies = [("shortener", "0025_queue_index"), ("mfa", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="SecretKeyRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
            ],
            options={"default_permissions": ()},
        ),
    ]
