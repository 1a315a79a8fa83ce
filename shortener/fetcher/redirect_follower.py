"""The rules for going from hop to hop, which traces and downloads share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from urlcore import Url

from .cookies import Cookie, CookieJar
from .limits import Limits, connection_slot
from .reach import Reach
from .results import Halt, Hop, Outcome
from .targets import check_length, without_fragment

if TYPE_CHECKING:
    from .connection import Response

_loaded = False


class RedirectFollower:
    def __init__(self, url: Url, reach: Reach, limits: Limits, *, cookies: bool = False) -> None:
        self.url = url
        self.hops = [Hop(url.href, None, "start")]
        self.got_first_cookie = False  # Whether the last response gave its address a first cookie.
        self._reach = reach
        self._limits = limits
        self._keeps_cookies = cookies
        self._jar = CookieJar()
        self._requested: set[tuple[str, frozenset[Cookie]]] = set()
        self._queued = False

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._limits.seconds):
                yield
        except TimeoutError:
            raise Halt(Outcome.UNREACHABLE, "busy" if self._queued else "timeout") from None

    def move_to(self, url: Url, via: str) -> None:
        check_length(url)
        if len(self.hops) >= self._limits.hops:
            raise Halt(Outcome.TOO_MANY_HOPS)
        self.url = url
        self.hops.append(Hop(url.href, None, via))

    @asynccontextmanager
    async def request(self) -> AsyncIterator["Response"]:
        """Request the current hop and record its status."""
        if self._reach.is_off:
            raise Halt(Outcome.NOT_FOLLOWED, "off")
        if self.url.scheme not in ("http", "https"):
            raise Halt(Outcome.REFUSED, "scheme")
        check_length(self.url)
        # With other cookies, the same address may lead elsewhere, so that is not yet a loop.
        visit = (without_fragment(self.url), frozenset(self._jar.cookies))
        if visit in self._requested:
            raise Halt(Outcome.LOOP)
        self._requested.add(visit)

        if not _loaded:
            await asyncio.to_thread(_load_client)
        from .connection import get

        self._queued = True
        async with connection_slot(self.url.host or "", self._limits):
            self._queued = False
            cookie = self._jar.header(self.url)
            async with get(self.url, self._reach, self._limits.page_bytes, cookie) as response:
                self.hops[-1] = replace(self.hops[-1], status=response.status)
                if self._keeps_cookies:
                    self._jar.store(self.url, response.header(b"set-cookie"))
                    self.got_first_cookie = not cookie and bool(self._jar.header(self.url))
                yield response


def _load_client() -> None:
    """Load aiohttp and the root certificates. Call in a thread, or redirects would have to wait."""
    global _loaded
    from .connection import tls_context

    tls_context()
    _loaded = True
