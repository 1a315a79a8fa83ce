"""Checking the options that a link is given, and setting them."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field
from shortener.core.text import clean_line
from shortener.links.models import Link
from shortener.links.options import MAX_TAG_LENGTH, MAX_TAGS, MAX_TITLE_LENGTH, MAX_VISITS, OPTIONS

# Repeated and empty tags are dropped, but only from a list of at most this length.
MAX_GIVEN_TAGS = 1000
EARLIEST_START = datetime(1970, 1, 1, tzinfo=UTC)
LATEST_EXPIRY = datetime(9000, 1, 1, tzinfo=UTC)


def require_known(given: Mapping[str, object], known: frozenset[str]) -> None:
    """A misspelt `password` must not quietly make a link that is open to all."""
    if unknown := given.keys() - known:
        raise TypeError(f"A link has no option “{min(unknown)}”.")


def set_plain_options(link: Link, given: Mapping[str, Any]) -> None:
    """Check and set the options that a new link and a stored one take in the same way."""
    for option in OPTIONS:
        name = option.name
        if name in given and option.kind == "text":
            setattr(link, name, clean_line(given[name], name, option.max_length))
        elif name in given and option.kind == "flag" and name != "reserved":
            setattr(link, name, given[name])
    if "starts_at" in given or "expires_at" in given:
        _set_times(link, given)
    if given.get("max_visits", link.max_visits) != link.max_visits:
        _set_limit(link, clean_max_visits(given["max_visits"]))


def _set_times(link: Link, given: Mapping[str, Any]) -> None:
    if given.get("starts_at", link.starts_at) != link.starts_at:
        link.starts_at = clean_start(given["starts_at"])
    if given.get("expires_at", link.expires_at) != link.expires_at:
        link.expires_at = clean_expiry(given["expires_at"])
    if link.starts_at and link.expires_at and link.expires_at <= link.starts_at:
        field = "expires_at" if "expires_at" in given else "starts_at"
        raise invalid_field(field, _("The expiry must lie after the start."))
    if entered := given.get("expires_at") or given.get("starts_at"):
        link.expiry_zone = zone_of(entered)
    elif not (link.starts_at or link.expires_at):
        link.expiry_zone = None


def _set_limit(link: Link, limit: int | None) -> None:
    spent = (link.max_visits or 0) - (link.visits_left or 0)
    if limit is not None and limit < spent:
        message = _("The limit cannot be lower than the visits already used: %(spent)d.")
        raise invalid_field("max_visits", message % {"spent": spent})
    link.max_visits = limit
    link.visits_left = None if limit is None else limit - spent


def clean_title(text: str) -> str:
    return clean_line(text, "title", MAX_TITLE_LENGTH)


def clean_tags(names: Iterable[str]) -> list[str]:
    given = list(islice(names, MAX_GIVEN_TAGS + 1))
    tags = sorted({clean_line(name, "tags", MAX_TAG_LENGTH) for name in given} - {""})
    if len(tags) > MAX_TAGS or len(given) > MAX_GIVEN_TAGS:
        raise invalid_field("tags", _("A link can have at most %(max)d tags.") % {"max": MAX_TAGS})
    return tags


def clean_start(moment: datetime | None) -> datetime | None:
    """A start in the past means that the link works at once."""
    if moment is None:
        return None
    if timezone.is_naive(moment):
        raise invalid_field("starts_at", _("The start needs a time zone, such as Z or +02:00."))
    if not EARLIEST_START <= moment < LATEST_EXPIRY:
        raise invalid_field("starts_at", _("The start is too far away. Check its year."))
    # PostgreSQL refuses an offset of 16 hours or more, which Python allows.
    return moment.astimezone(UTC)


def clean_expiry(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    if timezone.is_naive(moment):
        raise invalid_field("expires_at", _("The expiry needs a time zone, such as Z or +02:00."))
    if moment <= timezone.now():
        raise invalid_field("expires_at", _("The expiry lies in the past. Choose a later time."))
    if moment >= LATEST_EXPIRY:
        raise invalid_field("expires_at", _("The expiry is too far away. Leave it empty instead."))
    return moment.astimezone(UTC)


def zone_of(moment: datetime | None) -> str | None:
    """The zone that a time was given in, or None for our own zone or a bare offset."""
    name = getattr(moment and moment.tzinfo, "key", None)
    return None if name == settings.TIME_ZONE else name


def clean_max_visits(limit: int | None) -> int | None:
    if limit is not None and not 1 <= limit <= MAX_VISITS:
        message = _("A visit limit lies between 1 and %(max)d.") % {"max": MAX_VISITS}
        raise invalid_field("max_visits", message)
    return limit
