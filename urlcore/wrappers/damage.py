"""Wrappers whose wrapped address has not arrived whole."""

from urlcore.findings import Finding, Level
from urlcore.i18n import gettext as _
from urlcore.url import Url
from urlcore.wrappers.unwrapping import unwrap


def broken_wrapper(url: Url, typed: str = "") -> Finding | None:
    """`typed` is the text that `url` was read from, which may still show a line wrap."""
    if "\n" not in typed.strip() or not unwrap(url):
        return None
    message = _("This link was broken across lines, so the address inside it may be damaged.")
    return Finding("broken-wrapper", Level.WARNING, message)
