"""Wrappers whose wrapped address has not arrived whole."""

import re

from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.sites import is_top_level_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.parsing import try_parse
from urlcore.queries import query_pairs
from urlcore.typed import pasting
from urlcore.url import Url
from urlcore.wrappers.formats import Format, format_of
from urlcore.wrappers.unwrapping import Content, contents

# Quoted-printable ends a broken line with `=`, and a reply starts the next one with `> `.
_LINE_WRAP = re.compile(r"=?\s[\s>]*")
_ESCAPED_QUOTE_MARK = re.compile(r"%3E%20", re.IGNORECASE)
_FULLY_ESCAPED = re.compile(r"https?%3A%2F%2F", re.IGNORECASE)
# In a fully escaped address: an escape that was torn apart, or a bare `=` before the query.
_TORN = re.compile(r"%(?![0-9A-F]{2})|^(?:(?!%3F|%23)[^=?])*+=", re.IGNORECASE)
# Half an escape, or the dots with which a program shortens a long link.
_CUT_END = re.compile(r"(?:%[0-9A-F]?|\.\.\.|%E2%80%A6)$", re.IGNORECASE)
_ENDS_IN_HOST = re.compile(r"https?:/+[^/?#]*", re.IGNORECASE)
_RESERVED_ENDINGS = ("example", "internal", "invalid", "lan", "local", "localhost", "test")


def broken_wrapper(url: Url, typed: str = "") -> Finding | None:
    """`typed` is the text that `url` was read from, which may still show a line wrap."""
    wrapper = format_of(url)
    if _was_typed_in_pieces(typed, wrapper):
        return _line_wrap()
    if wrapper is None:
        return None
    found = contents(url, wrapper)
    if not found:
        return None if wrapper.may_hide else _unreadable()
    content = found[0]
    if content.address is None:
        # A path names a page of the service itself.
        return None if re.match("/(?!/)", content.decoded) else _unreadable()
    if content.is_last and (_lacks_its_end(url, wrapper) or _stops_midway(content)):
        return _cut_off()
    return _line_wrap() if _shows_line_wrap(content) else None


def _was_typed_in_pieces(typed: str, wrapper: Format | None) -> bool:
    """No service writes a blank into its links."""
    if not _LINE_WRAP.search(typed):
        return False
    text, wraps = _LINE_WRAP.subn("", pasting.refang(pasting.unenclose(pasting.trim(typed))))
    if not wraps or wrapper:
        return bool(wraps)
    # The break may have hit the very path by which the wrapper is known.
    joined = try_parse(text) or try_parse(f"https://{text}")
    return joined is not None and format_of(joined) is not None


def _shows_line_wrap(content: Content) -> bool:
    """What is left of a line wrap after a browser or a form has joined the lines."""
    return bool(
        (content.address and "=" in content.address.host)
        or _ESCAPED_QUOTE_MARK.search(content.written)
        or (_FULLY_ESCAPED.match(content.written) and _TORN.search(content.written))
    )


def _lacks_its_end(url: Url, wrapper: Format) -> bool:
    # A program that sorts parameters may have moved the one that follows to the front.
    return bool(wrapper.followed_by) and wrapper.followed_by not in dict(query_pairs(url.query))


def _stops_midway(content: Content) -> bool:
    if _CUT_END.search(content.written):
        return True
    address = content.address
    if address is None or address.ip or not _ENDS_IN_HOST.fullmatch(content.decoded):
        return False
    ending = address.host.rpartition(".")[2]
    is_whole_name = address.site is not None and is_top_level_domain(ending)
    return not is_whole_name and ending not in _RESERVED_ENDINGS


BROKEN_WRAPPER = FindingKind(
    "broken-wrapper", Level.WARNING, gettext_noop("The address holds another that is damaged.")
)


def _unreadable() -> Finding:
    message = _(
        "This link should hold another address, but that is missing, cut off or damaged, so the"
        " site shown may not be the real one. Copy the whole link again."
    )
    return BROKEN_WRAPPER.finding(message)


def _cut_off() -> Finding:
    message = _(
        "This link seems to be cut off. The address inside it may be incomplete, so the site shown"
        " may not be the real one. Copy the whole link again."
    )
    return BROKEN_WRAPPER.finding(message)


def _line_wrap() -> Finding:
    message = _(
        "This link seems to have been broken across lines. The address inside it may be damaged,"
        " so the site shown may not be the real one. Copy the whole link again."
    )
    return BROKEN_WRAPPER.finding(message)
