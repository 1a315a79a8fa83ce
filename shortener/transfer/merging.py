"""Fields that moderators and visitors change without editing a link.

An update takes the source's value only where the field still has the value that it was
imported with, so it never undoes a decision made here. Only a new password overrides one.
"""

from datetime import UTC, datetime
from typing import Any

from django.utils import timezone

from shortener.links.models import Link, ReviewReason
from shortener.transfer.models import ImportedLink
from shortener.transfer.reading.rows import UNDATED

FACTS = frozenset(
    {"blocked_at", "block_reason", "deleted_at", "review_reason", "warned_at", "approved_at"}
    | {"site_changed_at", "edited_at", "expires_at", "visits_left", "owner_id", "group_id"}
)


def changed_here(link: Link, earlier: ImportedLink) -> bool:
    return not all(_is_as_imported(link, earlier, name) for name in ("edited_at", "deleted_at"))


def new_closures(earlier: ImportedLink, fields: dict[str, Any]) -> dict[str, Any]:
    """Those of `fields` that hold a ban or a password which the last import did not have."""
    names = []
    if fields.get("blocked_at") and not earlier.facts.get("blocked_at"):
        names += ["blocked_at", "block_reason"]
    if fields.get("review_reason") == ReviewReason.PASSWORD != earlier.facts.get("review_reason"):
        names.append("review_reason")
    return {name: fields[name] for name in names}


def merge(link: Link, earlier: ImportedLink, fields: dict[str, Any]) -> None:
    """Set the source's values on `link`, and remember them in `earlier`. Saves neither."""
    for name, value in fields.items():
        if name not in FACTS:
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
    return "" if value is None else str(value)
