"""Addresses of other sites that any address holds, and may or may not send the visitor to."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from urlcore.parsing import try_parse, without_line_breaks
from urlcore.policy import MAX_LENGTH
from urlcore.url import Url
from urlcore.wrappers.decoding import as_text, from_base64, unescape
from urlcore.wrappers.formats import format_of
from urlcore.wrappers.unwrapping import contents

MAX_CARRIED = 10
# How many layers of escapes or base64 are taken off one value.
MAX_LAYERS = 4
# Addresses can be nested a thousand deep, and each one is read again. Stop after this much text.
MAX_CHARACTERS = 4 * MAX_LENGTH

# "http" and "HTTP" in base64. They can start at any of a group's three bytes, and the number says
# how many digits of that group come before the sign.
_BASE64_SIGNS = {"aHR0c": 0, "h0dH": 2, "odHRw": 3, "SFRUU": 0}
_BASE64_SIGN = re.compile("|".join(_BASE64_SIGNS))
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]{12,}")
_DECODED_TEXT = re.compile(rb"http(?:[\t\n\r -~]|[\xc3-\xc5][\x80-\xbf])*+", re.IGNORECASE)
# Text without any of these holds no address. Escapes beyond ASCII cannot spell the start of one.
_HINT = re.compile(rf"(?i:http|www\.)|[/\\]{{2}}|%[0-7]|{_BASE64_SIGN.pattern}")

_IN_PATH = re.compile(r"(https?)(?::|%3A)(?=/)", re.IGNORECASE)
_WHOLE_VALUE = re.compile(
    r"(?:[^=:/]*+=)?\s*+(https?:(?=[/\\]|[\w-]++\.)|[/\\]{2}(?=[\w-]++\.)|(?=www\.[\w.-]++/))",
    re.IGNORECASE,
)
_END_OF_JSON_STRING = re.compile(r'"[,}\]]')
_AMID_TEXT = re.compile(
    r"""https?:[/\\]++(?:[^\s/\\?#@"<>]*+@)?(?:[\w%-]++\.[\w.%-]++|\[[0-9a-f:.]++\])"""
    r"""(?::[0-9]++)?(?:[/\\?#][^\s"<>]*+)?""",
    re.IGNORECASE,
)
_HOST = re.compile(r"[a-z0-9_.-]{1,254}|\[.*")


def carried_addresses(url: Url, limit: int | None = MAX_CARRIED) -> list[Url]:
    """The web addresses of other sites in the path, query or fragment, outermost first.

    The address that a known wrapper leads to is left out, because `unwrap` gives it. Pass
    `limit=None` to look for a certain address, which harmless ones could otherwise crowd out.
    """
    if not any(map(_HINT.search, (url.path, url.query, url.fragment))):
        return []
    return list(_all_carried(url)[:limit])


# The checks and the rules each ask about every link of a message, and one may carry a thousand.
@lru_cache(maxsize=32)
def _all_carried(url: Url) -> tuple[Url, ...]:
    found: dict[Url, None] = {}
    waiting, characters = deque(_held_by(url, with_wrapped=False)), 0
    while waiting:
        if (inner := waiting.popleft()) in found:
            continue
        found[inner] = None
        if (characters := characters + len(inner.href)) <= MAX_CHARACTERS:
            waiting += _held_by(inner, with_wrapped=True)
    own = _owner(url)
    others = {inner: owner for inner in found if (owner := _owner(inner)) != own}
    if len(others) <= MAX_CARRIED:
        return tuple(others)
    # Many addresses of one site must not crowd out another site.
    first_of_site = {owner: inner for inner, owner in reversed(others.items())}
    return tuple(sorted(others, key=lambda inner: first_of_site[others[inner]] is not inner))


def _owner(url: Url) -> str:
    return url.site or url.host.removesuffix(".")


def _held_by(url: Url, *, with_wrapped: bool) -> Iterator[Url]:
    wrapper = format_of(url)
    named = [each.address for each in contents(url, wrapper) if each.address] if wrapper else []
    # Only the service knows which it picks when a wrapper names two addresses.
    yield from (each for each in named if _is_web(each) and (with_wrapped or each != named[0]))
    if named:
        return
    path = url.path
    if match := _IN_PATH.search(path):
        # An archive takes the query to belong to the address in its path.
        query = f"?{url.query}" if url.query else ""
        if inner := _web_address(f"{match[1]}:{path[match.end() :]}{query}"):
            yield inner
            path = path[: match.start()]
    # Base64 can hold slashes, so it is looked for in the path as a whole.
    yield from _in_base64(unescape(path), MAX_LAYERS)
    for segment in filter(_HINT.search, dict.fromkeys(path.split("/"))):
        yield from _in_text(unescape(segment), MAX_LAYERS)
    for field in dict.fromkeys(f"{url.query}&{url.fragment}".split("&")):
        yield from _in_value(field, MAX_LAYERS)


def _in_value(written: str, layers: int) -> Iterator[Url]:
    if layers and _HINT.search(written):
        yield from _in_text(unescape(written.replace("+", " ")), layers - 1)
        yield from _in_base64(unescape(written), layers - 1)


def _in_text(text: str, layers: int) -> Iterator[Url]:
    # Read a value that starts with an address as a browser would, blanks and all: after
    # `https://bank.example `, an `@` can still change the host.
    value = without_line_breaks(text)
    if (match := _WHOLE_VALUE.match(value)) and not _END_OF_JSON_STRING.search(value):
        rest = value[match.end() :]
        start = match[1] if ":" in match[1] else "https://"
        if inner := _web_address(start + rest):
            yield inner
            return
    # JSON may write a slash as `\/`.
    text = text.replace("\\/", "/")
    position, unread = 0, []
    for match in _AMID_TEXT.finditer(text):
        if inner := _web_address(match[0].rstrip(".,;!'")):
            yield inner
            unread.append(text[position : match.start()])
            position = match.end()
    for piece in "&".join([*unread, text[position:]]).split("&"):
        if "%" in piece:
            yield from _in_value(piece, layers)


def _in_base64(text: str, layers: int) -> Iterator[Url]:
    for run in _BASE64_RUN.findall(text):
        signs = _BASE64_SIGN.finditer(run)
        for shift in sorted({(sign.start() - _BASE64_SIGNS[sign[0]]) % 4 for sign in signs}):
            for decoded in _decoded_texts(run[shift:]):
                yield from _in_text(decoded, layers)


def _decoded_texts(digits: str) -> Iterator[str]:
    """Each stretch of text that starts with "http" in what the base64 digits stand for."""
    data = from_base64(digits)
    for match in _DECODED_TEXT.finditer(data):
        end = match.end()
        # Noise after the text is usually the next segment of a path, whose start may look like
        # text as well.
        last_digit = end * 4 // 3
        if end < len(data) and (slash := digits.find("/", last_digit - 4, last_digit + 2)) > 0:
            end = min(end, slash * 3 // 4)
        yield as_text(data[match.start() : end])


def _web_address(text: str) -> Url | None:
    return url if (url := try_parse(text)) and _is_web(url) else None


def _is_web(url: Url) -> bool:
    return url.scheme in ("http", "https") and bool(_HOST.fullmatch(url.host))
