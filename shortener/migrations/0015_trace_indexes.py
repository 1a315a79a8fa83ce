from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0014_broken_links")]

    operations = [
        AddIndexConcurrently(
            model_name="trace",
            index=models.Index(
                condition=models.Q(broken_since__isnull=False), fields=["link"], name="trace_broken"
            ),
        ),
        AddIndexConcurrently(
            model_name="trace", index=models.Index(fields=["checked_at"], name="trace_checked")
        ),
    ]
