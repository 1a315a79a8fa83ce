"""Checks on what a link carries besides its slug and destination."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field
from shortener.core.text import clean_line

MAX_TITLE_LENGTH = 500
MAX_TAG_LENGTH = 100
MAX_TAGS = 50
# Repeated and empty tags are dropped, but only from a list of at most this length.
MAX_GIVEN_TAGS = 1000
MAX_VISITS = 1_000_000_000
LATEST_EXPIRY = datetime(9000, 1, 1, tzinfo=UTC)


def clean_title(text: str) -> str:
    return clean_line(text, "title", MAX_TITLE_LENGTH)


def clean_tags(names: Iterable[str]) -> list[str]:
    given = list(islice(names, MAX_GIVEN_TAGS + 1))
    tags = sorted({clean_line(name, "tags", MAX_TAG_LENGTH) for name in given} - {""})
    if len(tags) > MAX_TAGS or len(given) > MAX_GIVEN_TAGS:
        raise invalid_field("tags", _("A link can have at most %(max)d tags.") % {"max": MAX_TAGS})
    return tags


def clean_expiry(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    if timezone.is_naive(moment):
        raise invalid_field("expires_at", _("The expiry needs a time zone, such as Z or +02:00."))
    if moment <= timezone.now():
        raise invalid_field("expires_at", _("The expiry lies in the past. Choose a later time."))
    if moment >= LATEST_EXPIRY:
        raise invalid_field("expires_at", _("The expiry is too far away. Leave it empty instead."))
    return moment


def zone_of(moment: datetime | None) -> str | None:
    """The zone that an expiry was given in, or None for our own zone or a bare offset."""
    name = getattr(moment and moment.tzinfo, "key", None)
    return None if name == settings.TIME_ZONE else name


def clean_max_visits(limit: int | None) -> int | None:
    if limit is not None and not 1 <= limit <= MAX_VISITS:
        message = _("A visit limit lies between 1 and %(max)d.") % {"max": MAX_VISITS}
        raise invalid_field("max_visits", message)
    return limit
