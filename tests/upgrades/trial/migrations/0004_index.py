from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("trial", "0003_constraint")]
    operations = [AddIndexConcurrently("Item", models.Index(fields=["backfills"], name="trial"))]
