from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0024_flagged_links")]

    operations = [
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(
                condition=models.Q(urgency__gt=0) | ~models.Q(new_dangers=""),
                fields=["urgency", "id"],
                name="link_queued",
            ),
        ),
    ]
