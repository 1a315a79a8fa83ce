"""Checks on what a link carries besides its slug and destination."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.links.refusals import Refusal

MAX_TITLE_LENGTH = 500
MAX_TAG_LENGTH = 100
MAX_TAGS = 50
MAX_VISITS = 1_000_000_000
LATEST_EXPIRY = datetime(9000, 1, 1, tzinfo=UTC)

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_line(text: str, field: str, limit: int) -> str:
    """One line of text that both databases can store."""
    line = " ".join(text.split())
    if len(line) > limit:
        message = _("This text has %(length)d characters; the limit is %(max)d.")
        raise _invalid(field, message % {"length": len(line), "max": limit})
    if found := _UNPRINTABLE.search(line):
        message = _("This text contains the unprintable character %(character)s. Remove it.")
        raise _invalid(field, message % {"character": f"U+{ord(found[0]):04X}"})
    return line


def clean_title(text: str) -> str:
    return clean_line(text, "title", MAX_TITLE_LENGTH)


def clean_tags(names: Iterable[str]) -> list[str]:
    tags = sorted({clean_line(name, "tags", MAX_TAG_LENGTH) for name in names} - {""})
    if len(tags) > MAX_TAGS:
        raise _invalid("tags", _("A link can have at most %(max)d tags.") % {"max": MAX_TAGS})
    return tags


def clean_expiry(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    if timezone.is_naive(moment):
        raise _invalid("expires_at", _("The expiry needs a time zone, such as Z or +02:00."))
    if moment <= timezone.now():
        raise _invalid("expires_at", _("The expiry lies in the past. Choose a later time."))
    if moment >= LATEST_EXPIRY:
        raise _invalid("expires_at", _("The expiry is too far away. Leave it empty instead."))
    return moment


def clean_max_visits(limit: int | None) -> int | None:
    if limit is not None and not 1 <= limit <= MAX_VISITS:
        message = _("A visit limit lies between 1 and %(max)d.") % {"max": MAX_VISITS}
        raise _invalid("max_visits", message)
    return limit


def _invalid(field: str, message: str) -> Refusal:
    return Refusal(f"invalid-{field.replace('_', '-')}", message, field=field)
