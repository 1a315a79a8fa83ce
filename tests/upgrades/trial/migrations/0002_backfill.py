from django.db import migrations, models


def backfill(apps, schema_editor):
    # Changing a foreign key leaves a check pending until the transaction ends.
    apps.get_model("trial", "Item").objects.update(parent=1, backfills=models.F("backfills") + 1)


class Migration(migrations.Migration):
    dependencies = [("trial", "0001_items")]
    operations = [migrations.RunPython(backfill, migrations.RunPython.noop)]
