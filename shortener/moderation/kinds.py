"""Saying what kinds of links an action will take, and what visitors meet after it.

Each function needs one query, however many links there are.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Count, Q, QuerySet, Value, When
from django.utils import timezone

from shortener.links.judging.dangers import CARRIES_BLOCKED
from shortener.links.models import Link, ReviewReason
from shortener.links.status import UNAPPROVED_DANGER, Status, having_status

# What a moderator must look at before a link is approved. A status would not tell, because
# "pending" hides a danger.
CONCERNS = {
    "reported": Q(report_weight__gt=0),
    "carrying a blocked address": Q(review_reason=ReviewReason.CARRIED)
    | (UNAPPROVED_DANGER & Q(dangers__contains=CARRIES_BLOCKED)),
    "with a danger": UNAPPROVED_DANGER,
    "with a moderator's warning": Q(warned_at__isnull=False),
}
SUSPECT = Q(*CONCERNS.values(), _connector=Q.OR)

_OWNED = Q(owner__isnull=False) | Q(group__isnull=False)
_ORIGINS = {
    "of members": _OWNED,
    "made anonymously": Q(made_anonymously=True),
    "without an owner": Q(made_anonymously=False),
}
_VISITORS = {
    Status.ACTIVE: "visitors get through",
    Status.WARNED: "visitors see a warning first",
    Status.SCHEDULED: "visitors are stopped until it starts",
    Status.PENDING: "visitors are stopped until a moderator approves",
    Status.EXPIRED: "visitors are stopped",
    Status.BLOCKED: "visitors are stopped",
    Status.DELETED: "visitors are stopped",
}


@dataclass(frozen=True)
class Kind:
    state: str
    origin: str
    concern: str
    count: int

    def __str__(self) -> str:
        links = f"{self.count:,} {self.state} link{'' if self.count == 1 else 's'} {self.origin}"
        return f"{links} ({self.concern})" if self.concern else links


def relied_on() -> Q:
    """Working or scheduled links that are unlikely to belong to a wave, and may be in print."""
    now = timezone.now()
    works = having_status(Status.ACTIVE, now) | having_status(Status.WARNED, now)
    works |= having_status(Status.SCHEDULED, now)
    return works & (
        _OWNED | (Q(report_weight=0) & (Q(made_anonymously=False) | Q(approved_at__isnull=False)))
    )


def kinds_of(links: QuerySet[Link]) -> list[Kind]:
    return [Kind(*row) for row in _count_kinds(links)]


def kinds_by(links: QuerySet[Link], group: Any) -> dict[str, list[Kind]]:
    """The kinds for each value of the expression `group`."""
    found = defaultdict(list)
    for name, *row in _count_kinds(links, group):
        found[name].append(Kind(*row))
    return found


def statuses(links: QuerySet[Link]) -> Counter[str]:
    return Counter(dict(links.order_by().values_list(_status()).annotate(Count("pk"))))


def what_visitors_meet(counts: Counter[str]) -> str:
    """A sentence about the result of `statuses`; empty if there are no links."""
    present = [status for status in reversed(Status) if counts[status]]
    if counts.total() == 1:
        return f"It is now {present[0].value}: {_VISITORS[present[0]]}."
    parts = [f"{counts[status]:,} {status.value} ({_VISITORS[status]})" for status in present]
    return f"Status now: {', '.join(parts)}." if parts else ""


def _count_kinds(links: QuerySet[Link], *groups: Any) -> QuerySet[Link, Any]:
    named = links.annotate(state=_status(), origin=_first(_ORIGINS), concern=_first(CONCERNS))
    rows = named.values_list(*groups, "state", "origin", "concern").annotate(count=Count("pk"))
    return rows.order_by("-count", "state", "origin", "concern")


def _status() -> Case:
    now = timezone.now()
    return _first({status.value: having_status(status, now) for status in Status})


def _first(conditions: dict[str, Q]) -> Case:
    """The name of the first condition that a link meets, or an empty text."""
    cases = (When(condition, then=Value(name)) for name, condition in conditions.items())
    return Case(*cases, default=Value(""))
