"""Which links wait for a moderator."""

from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet, TextField, Value
from django.db.models.fields.json import KeyTextTransform, KeyTransform
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from shortener.links.models import WAITING, Link
from shortener.links.status import Status, having_status

KINDS = ["reported", "warned", "pending", "changed", "appealed"]
GROUPINGS = {
    "site": Coalesce(NullIf(F("final_site"), Value("")), F("site")),
    "title": Coalesce(
        NullIf(F("trace__title"), Value(""), output_field=TextField()),
        KeyTextTransform("title", KeyTransform("found", "trace__browser")),
        Value(""),
        output_field=TextField(),
    ),
}
_PICTURED = Q(browser_visit__pictured_at__gt=Coalesce("destination_changed_at", "created_at"))


def waiting(kind: str = "") -> QuerySet[Link]:
    """The most urgent first; `Link.urgency` decides."""
    now = timezone.now()
    changed = Q(destination_changed_at__isnull=False, approved_at=None)
    conditions = {
        "": Q(),
        "reported": Q(report_weight__gt=0),
        "warned": having_status(Status.WARNED, now),
        "pending": having_status(Status.PENDING, now),
        "changed": changed | Q(site_changed_at__isnull=False),
        "appealed": having_status(Status.BLOCKED, now),
    }
    links = Link.objects.filter(WAITING).filter(conditions[kind])
    settled = having_status(Status.BLOCKED, now) | having_status(Status.DELETED, now)
    links = links.exclude(settled & Q(urgency=0))
    # An expired link can do no harm, unless its owner's message was reported.
    harmless = having_status(Status.EXPIRED, now) & (Q(ended_message="") | Q(report_weight=0))
    return links.exclude(harmless).order_by("-urgency", "-pk")


def in_groups(links: QuerySet[Link], grouping: str, names: list[str]) -> QuerySet[Link]:
    return links.alias(heading=GROUPINGS[grouping]).filter(heading__in=names)


def groups(links: QuerySet[Link], grouping: str) -> QuerySet[Link, Any]:
    totals = links.values(heading=GROUPINGS[grouping]).annotate(
        size=Count("pk"),
        sites=Count(GROUPINGS["site"], distinct=True),
        example=Min("url"),
        # One of the links that has a picture, if any has.
        pictured=Max("pk", filter=_PICTURED),
        most_urgent=Max("urgency"),
    )
    return totals.order_by("-most_urgent", "-size", "heading")
