from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0016_webhooks")]

    operations = [
        AddIndexConcurrently(
            model_name="linkevent",
            index=models.Index(
                condition=models.Q(for_webhooks=True),
                fields=["at", "operation"],
                name="event_for_webhooks",
            ),
        ),
    ]
