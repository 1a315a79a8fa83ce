"""Release 0.2 only flagged an existing link for what it found later. That now decides its status.

After the upgrade, the background process judges every link again. This step settles what that
pass could not know, namely what moderators have approved, and stops blocked links at once.
"""

from typing import Any

from django.db import migrations

import urlcore
from shortener.links.destinations import policy
from shortener.links.judging import dangers
from shortener.screening.address_keys import AddressKey
from shortener.screening.rulebook import Rulebook, carried_by

ROWS_AT_ONCE = 500


def apply_flags(apps: Any, schema_editor: Any) -> None:
    flagged = apps.get_model("shortener", "Link").objects.exclude(excused="")
    for link in flagged.prefetch_related("stops").iterator(ROWS_AT_ONCE):
        # The other words in `excused` name rules and feeds, which may have changed since.
        found = {word for word in link.excused.split() if not word.startswith(("rule-", "feed-"))}
        keys = [AddressKey.of(url) for url in _chain(link, link.stops.all())]
        is_unseen = link.approved_at and link.flagged_at and link.approved_at < link.flagged_at
        flagged.filter(pk=link.pk).update(
            rule_verdict=Rulebook(keys).verdict(keys),
            dangers=" ".join(sorted(found.union(link.dangers.split()))),
            new_dangers=" ".join(sorted(found)) if is_unseen else "",
            excused="",
            flagged_at=None,
        )


def extend_approvals(apps: Any, schema_editor: Any) -> None:
    """Some findings warn only from now on. Moderators saw them in the links that they approved."""
    approved = apps.get_model("shortener", "Link").objects.exclude(approved_at=None)
    effects = apps.get_model("shortener", "Effect").objects
    carriers = set(effects.filter(review_reason="carried").values_list("link", flat=True))
    for link in approved.select_related("trace").prefetch_related("stops").iterator(ROWS_AT_ONCE):
        chain = _chain(link, [stop for stop in link.stops.all() if not stop.former])
        doubts = list(dangers.imitations_in(chain, policy()))
        if link.made_anonymously:
            doubts += dangers.programs_in(chain, _downloads(link))
        seen = {danger for danger, _url in doubts}
        if link.pk in carriers:
            carried = carried_by(chain)
            seen |= dangers.blocked_among(carried, Rulebook(map(AddressKey.of, carried)).blocks)
        if seen:
            known = " ".join(sorted(seen.union(link.dangers.split())))
            approved.filter(pk=link.pk, dangers=link.dangers).update(dangers=known)


def _chain(link: Any, stops: Any) -> list[urlcore.Url]:
    return [urlcore.parse(url) for url in [link.url, *(stop.url for stop in stops)] if url]


def _downloads(link: Any) -> list[dict[str, str]]:
    if not hasattr(link, "trace"):
        return []
    traces = [vars(link.trace), *([link.trace.browser["found"]] if link.trace.browser else [])]
    return [{"url": t["hops"][-1]["url"], **t["download"]} for t in traces if t["download"]]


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
