"""The changes in a link's history, in words."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from shortener.links.domains.known import host_of
from shortener.links.history import Change, Entry
from shortener.links.models import Link
from shortener.links.options import OPTIONS
from shortener.links.pages.expiry_fields import expiry_zone

_LABELS = {
    "url": _("Destination"),
    **{option.name: option.label for option in OPTIONS},
    "domain": _("Short domain"),
    "owner": _("Owner"),
    "group": _("Group"),
}
# What to say when a flag is turned off, and when it is turned on.
_SENTENCES = {
    "has_password": (_("The password was removed."), _("A new password was set.")),
    **{option.name: option.sentences for option in OPTIONS if option.sentences},
    "deleted": (_("The link was restored."), _("The link was deleted.")),
    "blocked": (_("A block was lifted."), _("The link was blocked.")),
    "blocked_by_rule": (_("A rule or list no longer blocks it."), _("A rule or list blocked it.")),
    "warned": (_("A warning was lifted."), _("A warning was put on the link.")),
    "pending": (_("A hold was lifted."), _("The link was held for review.")),
    "review_by_rule": (_("A rule no longer asks for a review."), _("A rule asked for a review.")),
    "danger_found": (_("Our checks no longer find a danger."), _("Our checks found a danger.")),
    "broken": (_("The link no longer seems broken."), _("Our checks found the link broken.")),
    "restorable": (_("The deletion became final."), _("The link can be restored again.")),
}


@dataclass(frozen=True)
class Line:
    """A sentence, or a field's label with its values."""

    text: object
    change: Change | None = None


def lines_of(entry: Entry, link: Link) -> list[Line]:
    return [_line(change, link) for change in entry.changes] or [Line(_("The link was made."))]


def _line(change: Change, link: Link) -> Line:
    field = change.field
    if field in _SENTENCES:
        return Line(_SENTENCES[field][change.new])
    old, new = (_as_text(field, value, link) for value in (change.old, change.new))
    return Line(_LABELS[field], Change(field, old, new))


def _as_text(field: str, value: object, link: Link) -> str:
    if field == "domain":
        return host_of(str(value))
    if isinstance(value, list):
        return ", ".join(value)
    if value and field in ("starts_at", "expires_at"):
        zone = expiry_zone(link)
        moment = datetime.fromisoformat(str(value)).astimezone(ZoneInfo(zone))
        return f"{date_format(moment, 'DATETIME_FORMAT')} ({zone})"
    return str(value or "")
