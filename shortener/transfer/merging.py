"""Merges a later import into a link without undoing what has happened to the link here.

Some fields change here, as when a moderator blocks the link or a visitor uses up a visit. An update
overwrites such a field only if it still has the value from the last import. There are two
exceptions: a new password at the source always sends the link to review, and visits used here are
subtracted from the source's `visits_left`.
"""

from datetime import UTC, datetime
from typing import Any

from django.utils import timezone

from shortener.links.models import Link, ReviewReason
from shortener.transfer.models import ImportedLink
from shortener.transfer.reading.rows import UNDATED

CHANGEABLE_HERE = frozenset(
    {"blocked_at", "block_reason", "deleted_at", "review_reason", "warned_at", "approved_at"}
    | {"site_changed_at", "edited_at", "expires_at", "visits_left", "owner_id", "group_id"}
    | {"restorable", "password_hash"}
)


def changed_here(link: Link, earlier: ImportedLink) -> bool:
    return not all(_is_as_imported(link, earlier, name) for name in ("edited_at", "deleted_at"))


def new_restrictions(earlier: ImportedLink, fields: dict[str, Any]) -> dict[str, Any]:
    """The entries of `fields` for a ban or a password that is new since the last import."""
    names = []
    if fields.get("blocked_at") and not earlier.facts.get("blocked_at"):
        names += ["blocked_at", "block_reason"]
    if fields.get("review_reason") == ReviewReason.PASSWORD != earlier.facts.get("review_reason"):
        names.append("review_reason")
    if fields.get("password_hash") and not earlier.facts.get("password_hash"):
        names.append("password_hash")
    return {name: fields[name] for name in names}


def merge(link: Link, earlier: ImportedLink, fields: dict[str, Any]) -> None:
    """Set the source's values on `link`, and remember them in `earlier`. Saves neither."""
    for name, value in fields.items():
        if name not in CHANGEABLE_HERE:
            setattr(link, name, value)
            continue
        before = earlier.facts.get(name, "")
        if value == UNDATED and name != "block_reason":
            value = datetime.fromisoformat(before) if before else timezone.now()
        if _as_text(value) == before:
            continue
        is_password = name == "review_reason" and value == ReviewReason.PASSWORD
        if is_password or _is_as_imported(link, earlier, name):
            setattr(link, name, value)
        elif name == "visits_left":
            spent_here = int(before or 0) - (link.visits_left or 0)
            link.visits_left = None if value is None else max(0, value - spent_here)
        earlier.facts[name] = _as_text(value)


def _is_as_imported(link: Link, earlier: ImportedLink, name: str) -> bool:
    return bool(_as_text(getattr(link, name)) == earlier.facts.get(name, ""))


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return "" if value is None or value is False else str(value)
