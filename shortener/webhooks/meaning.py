"""What the recorded changes of one action mean to a receiver."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby, islice
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from django.db.models import QuerySet

from shortener.database.bulk import any_of
from shortener.links.models import Link, LinkEvent, links_by_id
from shortener.links.options import RECORDED
from shortener.links.status import Status, StatusFields, status_of
from shortener.webhooks.models import EventType

MAX_LISTED_LINKS = 20
LINKS_AT_ONCE = 2000

# A change to one of these is a `link.changed`, which names it as the API does. All other fields
# are our own bookkeeping, and count only if they change the status.
_PUBLIC_FIELDS = {"owner_id": "owner", "group_id": "group"} | {
    name: name for name in ("url", "domain", *RECORDED)
}
_STATUS_FIELDS: dict[str, Any] = {
    name: Link._meta.get_field(name) for name in StatusFields.__annotations__
}
# Time and visits change a status without an event. A warning is reported when it is set, even if
# one of these keeps visitors from meeting it yet.
_WITHOUT_TIME_LIMITS = dict.fromkeys(["starts_at", "expires_at", "visits_left"])
_BY_STATUS = {Status.BLOCKED: EventType.BLOCKED, Status.WARNED: EventType.WARNED}
_BY_ACTION = {"report": EventType.REPORTED, "broken": EventType.BROKEN}

Values = dict[str, Any]


@dataclass
class Affected:
    """How many links an event is about, and the first few of them."""

    count: int = 0
    links: list[Values] = field(default_factory=list)

    def add(self, link: Values) -> None:
        self.count += 1
        if len(self.links) < MAX_LISTED_LINKS:
            self.links.append(link)


def events_in(recorded: QuerySet[LinkEvent], action: str, at: datetime) -> dict[str, Affected]:
    """At most one event of each type, however many links the action changed."""
    found: dict[str, Affected] = defaultdict(Affected)
    for changes in recorded.filter(link=None).values_list("changes", flat=True).iterator():
        name = {key: changes[key][0] for key in ("slug", "domain") if key in changes}
        found[EventType.CHANGED].add({"id": None, **name, "changed": ["status"]})
    rows = recorded.exclude(link=None).order_by("link_id", "pk")
    by_link = groupby(
        rows.values_list("pk", "link_id", "changes", named=True).iterator(), attrgetter("link_id")
    )
    while some := {pk: list(events) for pk, events in islice(by_link, LINKS_AT_ONCE)}:
        for name, after in _values_afterwards(some):
            events = some[name["id"]]
            for kind, changed in _meaning([each.changes for each in events], after, action, at):
                found[kind].add(name | ({"changed": changed} if changed else {}))
    return found


def _values_afterwards(events: dict[Any, list[Any]]) -> Iterator[tuple[Values, Values]]:
    """Each link's name, and its status fields as the action left them.

    The link may have changed again since, so later events are taken back. One link's events are
    numbered in order, because it is locked while one is stored.
    """
    # Read the links first. A change that commits between the two queries then does no harm.
    stored = links_by_id(events).values("id", "slug", "domain", *_STATUS_FIELDS)
    links = {link["id"]: link for link in stored}
    newer = LinkEvent.objects.filter(
        link__in=any_of(events), pk__gt=min(each[-1].pk for each in events.values())
    )
    for pk, link_id, changes in newer.order_by("-pk").values_list("pk", "link_id", "changes"):
        if link_id in links and pk > events[link_id][-1].pk:
            links[link_id] = _taken_back(links[link_id], changes)
    for pk in sorted(links):
        yield {key: links[pk][key] for key in ("id", "slug", "domain")}, links[pk]


def _taken_back(values: Values, changes: Values) -> Values:
    names = changes.keys() & _STATUS_FIELDS
    return values | {name: _STATUS_FIELDS[name].to_python(changes[name][0]) for name in names}


def _meaning(
    all_changes: list[Values], after: Values, action: str, at: datetime
) -> Iterator[tuple[str, list[str]]]:
    """The types of event for one link, each with the names of the changed fields."""
    before = after
    for changes in reversed(all_changes):
        before = _taken_back(before, changes)
    is_new = {} in all_changes
    was, now = (_status(values | _WITHOUT_TIME_LIMITS, at) for values in (before, after))
    alarm = _BY_STATUS.get(now) if is_new or was != now else None

    changed = {
        _PUBLIC_FIELDS[name] for each in all_changes for name in each.keys() & _PUBLIC_FIELDS
    }
    if not alarm and _status(before, at) != _status(after, at):
        changed.add("status")
    if action == "mended":
        changed.add("broken")

    if is_new:
        yield EventType.CREATED, []
    elif changed:
        yield EventType.CHANGED, sorted(changed)
    if alarm:
        yield alarm, []
    if action in _BY_ACTION:
        yield _BY_ACTION[action], []


def _status(values: Values, at: datetime) -> Status:
    return status_of(SimpleNamespace(**values), at)
