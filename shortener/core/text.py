"""Fitting users' text to what the database can hold."""

import re

from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_line(text: str, field: str, limit: int) -> str:
    """One line of text that both databases can store."""
    # Text with more words than this is too long anyway, and each word would take memory.
    line = " ".join(text.split(maxsplit=limit))
    if len(line) > limit:
        message = _("This text has %(length)d characters; the limit is %(max)d.")
        raise invalid_field(field, message % {"length": len(line), "max": limit})
    if found := _UNPRINTABLE.search(line):
        message = _("This text contains the unprintable character %(character)s. Remove it.")
        raise invalid_field(field, message % {"character": f"U+{ord(found[0]):04X}"})
    return line


def storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def is_id(text: str) -> bool:
    """Whether the text is a number that fits an id column, which has 64 bits."""
    return text.isdecimal() and len(text) < 19
