from django.db import migrations, models
from django.db.models import Q

from shortener.core.migrating import AddIndexConcurrently


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0028_postponement")]

    operations = [
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(
                condition=Q(postponement="waiting")
                & (
                    ~Q(dangers="")
                    | ~Q(rule_verdict="")
                    | Q(review_reason="held")
                    | Q(warned_at__isnull=False)
                    | Q(report_weight__gt=0)
                ),
                fields=["id"],
                name="link_postponed_suspect",
            ),
        ),
    ]
