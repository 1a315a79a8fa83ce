"""Finds the wrapped address inside a wrapper, such as a Safe Link, without using the network."""

import re
from dataclasses import dataclass

from urlcore.parsing import try_parse
from urlcore.policy import MAX_LENGTH
from urlcore.url import Url
from urlcore.wrappers.decoding import DECODERS, unescape
from urlcore.wrappers.formats import Format, format_of

MAX_WRAPPERS = 10

_ESCAPED_SCHEME = re.compile(r"[a-z]+(?:%(?:25)?3a|:%(?:25)?2f)", re.IGNORECASE)
_STARTS_WITH_DOMAIN = re.compile(r"(?:[\w%-]++\.)++[\w%-]++(?::[0-9]++)?(?:[/?#]|$)")


@dataclass(frozen=True, slots=True)
class Content:
    """What a wrapper has in a place where it keeps its address."""

    written: str
    decoded: str
    address: Url | None
    # Whether the wrapper ends here, so that a cut would have hit this text.
    is_last: bool


def contents(url: Url, wrapper: Format) -> list[Content]:
    """The likeliest destination comes first."""
    found = []
    fields = [field.partition("=") for field in url.query.split("&")]
    for name in wrapper.parameters:
        for number, (key, _sign, value) in enumerate(fields, 1):
            if value and unescape(key) == name:
                text = unescape(value.replace("+", " "))
                found.append(_content(url, wrapper, value, text, number == len(fields)))
    after_host = url.href[url.href.index("/", len(url.scheme) + 3) :]
    if wrapper.inside and (match := re.search(wrapper.inside, after_host)):
        found.append(_content(url, wrapper, match[1], match[1], match.end(1) == len(after_host)))
    # Prefer a value that has a host. Google's `q` may hold search words such as
    # `site:example.org`, which also parse as an address.
    return sorted(found, key=lambda each: (each.address is None, not _has_host(each)))


def _has_host(content: Content) -> bool:
    return bool(content.address and content.address.host)


def _content(url: Url, wrapper: Format, written: str, text: str, is_last: bool) -> Content:
    text = DECODERS[wrapper.encoding](text, url)
    # Some services escape the address once more, and some mail programs do so again.
    for _round in range(2):
        if _ESCAPED_SCHEME.match(text):
            text = unescape(text)
    if wrapper.may_lack_scheme and _STARTS_WITH_DOMAIN.match(text):
        text = f"http://{text}"
    return Content(written, text, _address(text, url), is_last)


def _address(text: str, wrapper: Url) -> Url | None:
    if not text.startswith(("/", "\\")):
        return try_parse(text)
    # A page of the service itself is no destination, unless it is a further wrapper.
    address = try_parse(text, wrapper)
    return address if address and (address.host != wrapper.host or format_of(address)) else None


def unwrap(url: Url | str) -> Url | None:
    """The address directly inside a wrapper, or None. It is not checked against any policy.

    >>> unwrap("https://www.google.com/url?q=https%3A%2F%2Fexample.org%2Fa").href
    'https://example.org/a'
    """
    if isinstance(url, str):
        parsed = try_parse(url) if len(url) <= MAX_LENGTH else None
        return unwrap(parsed) if parsed else None
    found = contents(url, wrapper) if (wrapper := format_of(url)) else []
    return found[0].address if found else None


def unwrap_all(url: Url | str) -> list[Url]:
    """The wrapped addresses, outermost first, at most `MAX_WRAPPERS` of them."""
    wrapped: list[Url] = []
    while len(wrapped) < MAX_WRAPPERS and (inner := unwrap(wrapped[-1] if wrapped else url)):
        wrapped.append(inner)
    return wrapped


def other_destinations(url: Url) -> list[Url]:
    """The web addresses that a wrapper names beside the likeliest, which `unwrap` gives.

    Only the wrapper's service knows which of them it picks.
    """
    found = contents(url, wrapper) if (wrapper := format_of(url)) else []
    named = (each.address for each in found[1:] if each.address != found[0].address)
    return [each for each in named if each and each.scheme in ("http", "https")]


def hides_address(url: Url) -> bool:
    """Whether this is one of a wrapper's links that name no address, as many ad links do."""
    wrapper = format_of(url)
    return wrapper is not None and wrapper.may_hide and not contents(url, wrapper)


def is_gateway(url: Url) -> bool:
    """Whether a mail system wrapped this, and it is plain which address it will lead to."""
    if not (wrapper := format_of(url)):
        return False
    is_marked = wrapper.is_gateway_with and re.search(wrapper.is_gateway_with, url.query)
    return bool((wrapper.is_gateway or is_marked) and unwrap(url) and not other_destinations(url))


def shows_copy(url: Url) -> bool:
    """Whether this wrapper shows the wrapped page itself, as a translation does."""
    wrapper = format_of(url)
    return wrapper is not None and wrapper.shows_copy and unwrap(url) is not None
