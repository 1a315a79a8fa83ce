"""A link's events as its owner may see them: without reports, notes or moderators' names."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import Group
from django.db.models import Q, TextChoices
from django.utils.translation import gettext_lazy as _

from shortener.core.refusals import invalid_field
from shortener.identity.models import User
from shortener.links.models import Link, LinkEvent
from shortener.screening.models import Verdict

PAGE_SIZE = 25

# Only the fields that are listed here are ever shown.
_AS_STORED = (
    *("url", "title", "tags", "starts_at", "expires_at", "ended_message", "max_visits"),
    *("has_password", "preview_first", "may_trace", "domain"),
)
# Of these we say only whether they are set, and under another name.
_AS_FLAGS = {
    "deleted_at": "deleted",
    "blocked_at": "blocked",
    "warned_at": "warned",
    "review_reason": "pending",
}
_HOLDERS = ("owner_id", "group_id")
_SHOWN = [*_AS_STORED, *_AS_FLAGS, *_HOLDERS, "rule_verdict"]
_OWNERS_ACTIONS = {"create", "edit", "delete", "restore", "claim", "hand-over"}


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
    holders = _Holders(link)
    entries = []
    for event in found[:PAGE_SIZE]:
        changes = list(_changes_in(event, holders))
        if changes or not event.changes:
            role = _role_in(event, holders)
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
    return int(text) if text.isdecimal() and len(text) < 19 else 0


class _Holders:
    """The members and groups to which a link belongs or has belonged."""

    def __init__(self, link: Link) -> None:
        ids = {field: {getattr(link, field)} for field in _HOLDERS}
        moves = link.events.filter(changes__has_any_keys=_HOLDERS)
        for changes in moves.values_list("changes", flat=True):
            for field in _HOLDERS:
                ids[field].update(changes.get(field, ()))
        owners = User.objects.filter(pk__in=ids["owner_id"]).values_list("pk", "username")
        groups = Group.objects.filter(pk__in=ids["group_id"]).values_list("pk", "name")
        self.names = {"owner_id": dict(owners), "group_id": dict(groups)}
        self._has_had_group = any(ids["group_id"])
        self._included: dict[User, bool] = {}

    def include(self, user: User) -> bool:
        """Whether this account acted as an owner, and not with the rights of staff."""
        if user not in self._included:
            self._included[user] = user.pk in self.names["owner_id"] or self._is_of_group(user)
        return self._included[user]

    def _is_of_group(self, user: User) -> bool:
        # We do not record who has left a group, but no one else without staff rights could act.
        return self._has_had_group and (
            not user.counts_as_staff or user.groups.filter(pk__in=self.names["group_id"]).exists()
        )


def _role_in(event: LinkEvent, holders: _Holders) -> Role:
    if event.action == "import":
        return Role.IMPORT
    if event.system == "anonymous":
        return Role.ANONYMOUS
    if event.system:
        return Role.SERVICE
    if event.action not in _OWNERS_ACTIONS:
        return Role.MODERATOR
    is_member = event.user is None or event.action == "create" or holders.include(event.user)
    return Role.MEMBER if is_member else Role.MODERATOR


def _changes_in(event: LinkEvent, holders: _Holders) -> Iterator[Change]:
    for field in _SHOWN:
        if field not in event.changes:
            continue
        old, new = event.changes[field]
        if field in _AS_STORED:
            yield Change(field, old, new)
            continue
        if field in _HOLDERS:
            names = holders.names[field]
            change = Change(field.removesuffix("_id"), names.get(old), names.get(new))
        elif field in _AS_FLAGS:
            change = Change(_AS_FLAGS[field], bool(old), bool(new))
        else:
            change = Change("blocked_by_rule", old == Verdict.BLOCK, new == Verdict.BLOCK)
        if change.old != change.new:
            yield change
