from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0003_rejudging")]

    operations = [
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(
                condition=models.Q(
                    ("urgency__gt", 0),
                    models.Q(
                        ("flagged_at__isnull", False),
                        models.Q(
                            ("approved_at", None),
                            ("approved_at__lt", models.F("flagged_at")),
                            _connector="OR",
                        ),
                    ),
                    _connector="OR",
                ),
                fields=["urgency", "id"],
                name="link_waiting",
            ),
        ),
    ]
