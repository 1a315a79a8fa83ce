"""Where a response sends a browser next."""

import re
from collections.abc import Sequence
from urllib.parse import quote_from_bytes

import webencodings
from webencodings import Encoding

from urlcore import MAX_LENGTH, InvalidUrl, Url, parse

from .results import Halt, Outcome

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_ASCII = bytes(range(128))
_QUERY = re.compile(r"([^?#]*+)([^#]*+)(.*)", re.DOTALL)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]++")
_REFRESH = re.compile(
    r"""
    [\t\n\f\r ]*+ [0-9.]++                                 # the delay
    (?: \Z | (?=[;,\t\n\f\r ]) [\t\n\f\r ]*+ [;,]? [\t\n\f\r ]*+ )
    (?: url [\t\n\f\r ]*+ = [\t\n\f\r ]*+ )?
    (?: "([^"]*) | '([^']*) | (.*) )                       # a closing quote is optional
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII | re.DOTALL,
)


def without_fragment(url: Url) -> str:
    return url.href.partition("#")[0]


def leaves(url: Url, target: Url) -> bool:
    return without_fragment(target) != without_fragment(url)


def redirect_target(url: Url, status: int, locations: Sequence[bytes]) -> Url | None:
    """The target of an HTTP redirect, or None if the response is a page to show."""
    values = {location.strip(b" \t") for location in locations}
    if status not in REDIRECT_STATUSES or not any(values):
        return None
    if len(values) > 1:
        raise Halt(Outcome.UNREACHABLE, "bad-location")
    try:
        # Percent-encode non-ASCII bytes instead of decoding them: they may not be UTF-8.
        target = parse(quote_from_bytes(values.pop(), safe=_ASCII), url.href)
    except InvalidUrl:
        raise Halt(Outcome.UNREACHABLE, "bad-location") from None
    if "#" in target.href or "#" not in url.href:
        return target
    return parse(target.href + url.href[url.href.index("#") :])


def refresh_target(content: str, url: Url, base: Url) -> Url | None:
    """Where a refresh leads, by the HTML standard's "shared declarative refresh steps".

    A reload gives `url` itself. None means that browsers ignore this instruction.
    """
    match = _REFRESH.match(content)
    if match is None:
        return None
    address = match[1] or match[2] or match[3]
    if not address:
        return url
    try:
        return parse(address, base.href)
    except InvalidUrl:
        return None


def with_escaped_query(address: str, encoding: Encoding) -> str:
    """Browsers send the query of an address in the encoding of the page that holds it."""
    if encoding.name.startswith("utf-") or not (parts := _QUERY.fullmatch(address)):
        return address

    def escaped(letters: re.Match[str]) -> str:
        return quote_from_bytes(webencodings.encode(letters[0], encoding, "xmlcharrefreplace"))

    return parts[1] + _BEYOND_ASCII.sub(escaped, parts[2]) + parts[3]


def refresh_delay(content: str) -> float:
    """How many seconds a valid refresh waits. Browsers ignore a fraction."""
    return float(re.split("[^0-9]", content.lstrip(), maxsplit=1)[0] or 0)


def check_length(url: Url) -> None:
    if len(url.href) > MAX_LENGTH:
        raise Halt(Outcome.REFUSED, "too-long")
