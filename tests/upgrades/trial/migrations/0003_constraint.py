from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trial", "0002_backfill")]
    operations = [
        migrations.AddConstraint(
            "Item", models.CheckConstraint(condition=models.Q(backfills=1), name="backfilled_once")
        )
    ]
