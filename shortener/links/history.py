"""A link's events as its owner may see them: without reports, notes or moderators' names."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import Group
from django.db.models import Q, TextChoices
from django.utils.translation import gettext_lazy as _

from shortener.core.refusals import invalid_field
from shortener.core.text import is_id
from shortener.identity.models import User
from shortener.links.events import AS_STAFF
from shortener.links.models import Link, LinkEvent
from shortener.links.options import RECORDED
from shortener.screening.models import Verdict

PAGE_SIZE = 25

# Only the fields that are listed here are ever shown.
_AS_STORED = ("url", *RECORDED, "domain")
# Of these we say only whether they are set, and under another name.
_AS_FLAGS = {
    "deleted_at": "deleted",
    "blocked_at": "blocked",
    "warned_at": "warned",
    "review_reason": "pending",
    "dangers": "danger_found",
}
_HOLDERS = ("owner_id", "group_id")
_SHOWN = [*_AS_STORED, *_AS_FLAGS, *_HOLDERS, "rule_verdict", "check_result", "restorable"]
_OWNERS_ACTIONS = {"create", "edit", "delete", "restore", "claim", "hand-over"}

# For each of `_HOLDERS`, the names by id.
_Names = dict[str, dict[int, str]]


class Role(TextChoices):
    MEMBER = "member", _("a deleted account")
    MODERATOR = "moderator", _("a moderator")
    ANONYMOUS = "anonymous", _("someone without an account")
    IMPORT = "import", _("an import")
    SERVICE = "service", _("this service")


@dataclass(frozen=True)
class Change:
    field: str
    old: Any
    new: Any


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    # Its label stands in for `member` where there is no name.
    role: Role
    member: str | None
    # Empty for the link's creation.
    changes: list[Change]


@dataclass(frozen=True)
class History:
    entries: list[Entry]
    next_cursor: str | None


def history_of(link: Link, cursor: str = "") -> History:
    """One page, newest first."""
    events = link.events.filter(Q(changes__has_any_keys=_SHOWN) | Q(changes={}))
    if cursor:
        if not (number := _event_number(cursor)):
            message = _("This is not a cursor that we gave out. Start again without one.")
            raise invalid_field("cursor", str(message))
        events = events.filter(pk__lt=number)
    found = list(events.select_related("user").order_by("-pk")[: PAGE_SIZE + 1])
    holders = _holder_names(found)
    entries = []
    for event in found[:PAGE_SIZE]:
        changes = list(_changes_in(event, holders))
        if changes or not event.changes:
            role = _role_in(event)
            name = event.user.username if event.user and role == Role.MEMBER else None
            entries.append(Entry(event.pk, event.at, role, name, changes))
    return History(entries, str(found[PAGE_SIZE - 1].pk) if len(found) > PAGE_SIZE else None)


def destination_before(link: Link, entry_id: str) -> str:
    """The destination that the link had until this entry of its history."""
    event = link.events.filter(pk=_event_number(entry_id), changes__has_key="url").first()
    if not (event and event.changes["url"][0]):
        raise invalid_field("entry", str(_("This link’s history has no such destination.")))
    return str(event.changes["url"][0])


def _event_number(text: str) -> int:
    return int(text) if is_id(text) else 0


def _holder_names(events: list[LinkEvent]) -> _Names:
    """The names of the members and groups between which these events moved a link."""
    owners, groups = (
        [pk for event in events for pk in event.changes.get(field, ()) if pk] for field in _HOLDERS
    )
    return {
        "owner_id": dict(User.objects.filter(pk__in=owners).values_list("pk", "username")),
        "group_id": dict(Group.objects.filter(pk__in=groups).values_list("pk", "name")),
    }


def _role_in(event: LinkEvent) -> Role:
    if event.action == "import":
        return Role.IMPORT
    if event.system:
        by_system = {"anonymous": Role.ANONYMOUS, AS_STAFF: Role.MODERATOR}
        return by_system.get(event.system, Role.SERVICE)
    return Role.MEMBER if event.action in _OWNERS_ACTIONS else Role.MODERATOR


def _changes_in(event: LinkEvent, holders: _Names) -> Iterator[Change]:
    for field in _SHOWN:
        if field not in event.changes:
            continue
        old, new = event.changes[field]
        if field in _AS_STORED:
            yield Change(field, old, new)
        else:
            derived = _derived_from(Change(field, old, new), event, holders)
            yield from (change for change in derived if change.old != change.new)


def _derived_from(stored: Change, event: LinkEvent, holders: _Names) -> Iterator[Change]:
    field, old, new = stored.field, stored.old, stored.new
    if field in _HOLDERS:
        yield Change(field.removesuffix("_id"), holders[field].get(old), holders[field].get(new))
    elif field in _AS_FLAGS:
        yield Change(_AS_FLAGS[field], bool(old), bool(new))
    elif field == "rule_verdict":
        yield Change("blocked_by_rule", old == Verdict.BLOCK, new == Verdict.BLOCK)
        yield Change("review_by_rule", old == Verdict.REVIEW, new == Verdict.REVIEW)
    elif field == "check_result":
        yield Change("broken", event.action == "mended", event.action == "broken")
    elif field == "restorable" and "deleted_at" not in event.changes:
        yield Change(field, old, new)
