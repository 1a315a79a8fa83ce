from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0018_link_life")]

    operations = [
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(
                condition=models.Q(reserved=True) | models.Q(starts_at__isnull=False),
                fields=["id"],
                name="link_scheduled",
            ),
        ),
    ]
