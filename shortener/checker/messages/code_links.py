"""Finding the links in what a QR code holds."""

import re

from shortener.checker.messages.text_links import Mention, links_in_text

_ADDRESS = re.compile(r"https?://.+", re.IGNORECASE)
# Contact cards and bookmarks end each field with a semicolon, and escape with a backslash.
_RECORD = re.compile(r"(?:MECARD|MEBKM|BIZCARD|MATMSG):", re.IGNORECASE)
_FIELD = re.compile(r"[A-Z]++:((?:\\.|[^;\\])*+)", re.IGNORECASE | re.DOTALL)


def links_in_code(content: str) -> list[Mention]:
    record = _RECORD.match(content)
    fields = _FIELD.findall(content, record.end()) if record else []
    values = [re.sub(r"\\(.)", r"\1", field) for field in fields] or [content]
    return [mention for value in values for mention in _links_in(value.strip())]


def _links_in(value: str) -> list[Mention]:
    found = list(links_in_text(value))
    if not _ADDRESS.fullmatch(value):
        return found
    # A phone opens all of it, with any blanks and punctuation, where that leaves it an address.
    has_blank_in_host = " " in value.split("/")[2].rpartition("@")[2]
    if has_blank_in_host:
        return found
    return [Mention(value), *(each for each in found[1:] if "://" in each.address)]
