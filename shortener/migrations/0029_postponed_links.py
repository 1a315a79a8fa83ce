from typing import Any

from django.db import migrations, models
from django.db.models import F, Q

import urlcore
from shortener.core.migrating import AddIndexConcurrently

# The database leaves out the addresses without such a word, so that we need not parse them all.
HINT = "reset|verif|magic|confirm|invit|unsub|activat|recover|token"


def postpone_unopened(apps: Any, _schema_editor: Any) -> None:
    """Spare the one-time addresses that neither a trace nor a person has used up yet."""
    links = apps.get_model("shortener", "Link").objects
    unopened = links.filter(trace=None, postponement=None, url__iregex=HINT)
    unopened = unopened.exclude(total__clicks__gt=0).exclude(visits_left__lt=F("max_visits"))
    for pk, url in list(unopened.values_list("pk", "url")):
        if urlcore.looks_one_time(urlcore.parse(url)):
            links.filter(pk=pk, url=url).update(postponement="waiting")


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
        migrations.RunPython(postpone_unopened, migrations.RunPython.noop),
    ]
