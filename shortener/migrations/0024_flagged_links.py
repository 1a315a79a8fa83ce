"""Release 0.2 only flagged an existing link for what it found later. That now decides its status.

Judging takes today's checks and rules, so the `migrate` command does it after the last migration.
This step marks the links that cannot wait for their turn, by a danger whose host is "?".
"""

from typing import Any

from django.db import migrations
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Trim

ROWS_AT_ONCE = 500


def apply_flags(apps: Any, schema_editor: Any) -> None:
    flagged = apps.get_model("shortener", "Link").objects.exclude(excused="")
    for link in flagged.iterator(ROWS_AT_ONCE):
        # The other words in `excused` name rules and feeds, which may have changed since.
        found = {word for word in link.excused.split() if not word.startswith(("rule-", "feed-"))}
        is_unseen = link.approved_at and link.flagged_at and link.approved_at < link.flagged_at
        flagged.filter(pk=link.pk).update(
            dangers=" ".join(sorted({*link.dangers.split(), *found, "flagged:?"})),
            new_dangers=" ".join(sorted(found)) if is_unseen else "",
            excused="",
            flagged_at=None,
        )


def extend_approvals(apps: Any, schema_editor: Any) -> None:
    """Some findings warn only from now on. Moderators saw them in the links that they approved."""
    approved = apps.get_model("shortener", "Link").objects.exclude(approved_at=None)
    held = apps.get_model("shortener", "Effect").objects.filter(review_reason="carried")
    _add(approved, "imitated-brand:? misleading-subdomain:?")
    _add(approved.filter(made_anonymously=True), "executable-download:? executable-file:?")
    _add(approved.filter(pk__in=held.values("link")), "carries-blocked-address:?")


def _add(links: Any, dangers: str) -> None:
    links.update(dangers=Trim(Concat(F("dangers"), Value(f" {dangers}"), output_field=TextField())))


class Migration(migrations.Migration):
    dependencies = [("shortener", "0023_one_rule")]

    operations = [
        migrations.RunPython(apply_flags, migrations.RunPython.noop),
        migrations.RunPython(extend_approvals, migrations.RunPython.noop),
        # Nodes of release 0.2 read these columns until they are replaced, so only the model loses
        # them. Each has a default in the database. A later release can drop them where they exist.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField(model_name="link", name=name)
                for name in ("excused", "flagged_at", "trace_rules")
            ]
        ),
    ]
