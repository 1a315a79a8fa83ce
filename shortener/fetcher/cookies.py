"""The cookies of one trace, kept by the rules of RFC 6265.

aiohttp's jar sets no limits, and lets a site set cookies for a public suffix such as `co.uk`.
"""

import re
import time
from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from urlcore import Url

MAX_COOKIES = 50
MAX_COOKIE_BYTES = 4096
MAX_TOTAL_BYTES = 16 * 1024


class Scope(NamedTuple):
    domain: str
    subdomains: bool
    path: str

    def covers(self, url: Url) -> bool:
        host = url.host == self.domain or (self.subdomains and url.host.endswith(f".{self.domain}"))
        folder = self.path.removesuffix("/") + "/"
        return host and (url.path == self.path or url.path.startswith(folder))


class Cookie(NamedTuple):
    scope: Scope
    name: str
    pair: str
    secure: bool


class CookieJar:
    def __init__(self) -> None:
        self.cookies: tuple[Cookie, ...] = ()

    def header(self, url: Url) -> str:
        """The value of the Cookie header for this address, with the longest paths first."""
        cookies = sorted(self.cookies, key=lambda cookie: -len(cookie.scope.path))
        return "; ".join(
            cookie.pair
            for cookie in cookies
            if cookie.scope.covers(url) and (url.scheme == "https" or not cookie.secure)
        )

    def store(self, url: Url, headers: Iterable[bytes]) -> None:
        """Take in the Set-Cookie headers of a response. A full jar drops its oldest cookies."""
        for header in headers:
            text = header.decode(errors="replace").replace("\t", " ")
            if len(header) <= MAX_COOKIE_BYTES and text.isprintable():
                self._store(url, text)

    def _store(self, url: Url, header: str) -> None:
        (name, equals, value), *rest = (part.partition("=") for part in header.split(";"))
        attributes = {key.strip().lower(): text.strip() for key, _, text in rest}
        name, secure = name.strip(), "secure" in attributes
        scope = _scope(url, attributes)
        if not (scope and name and equals) or (secure and url.scheme != "https"):
            return
        new = Cookie(scope, name, f"{name}={value.strip()}", secure)
        jar = {(cookie.scope, cookie.name): cookie for cookie in (*self.cookies, new)}
        if _has_expired(attributes):
            del jar[scope, name]
        kept = list(jar.values())[-MAX_COOKIES:]
        while sum(len(cookie.pair.encode()) for cookie in kept) > MAX_TOTAL_BYTES:
            del kept[0]
        self.cookies = tuple(kept)


def _scope(url: Url, attributes: dict[str, str]) -> Scope | None:
    """Where a cookie applies, or None if it names a domain that this host may not speak for."""
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = url.path.rpartition("/")[0] or "/"
    domain = attributes.get("domain", "").removeprefix(".").lower()
    if url.site and f".{url.host}".endswith(f".{domain}") and len(domain) >= len(url.site):
        return Scope(domain, True, path)
    return Scope(url.host, False, path) if domain in ("", url.host) else None


def _has_expired(attributes: dict[str, str]) -> bool:
    """A trace lasts seconds, so only a cookie that is over on arrival counts as expired."""
    if re.fullmatch("-?[0-9]+", age := attributes.get("max-age", "")):
        return int(age) <= 0
    try:
        date = parsedate_tz(attributes.get("expires", ""))
        return date is not None and mktime_tz(date) <= time.time()
    except (ValueError, OverflowError, IndexError):
        return False
