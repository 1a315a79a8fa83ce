"""The fast lane: an ASGI application in front of Django that answers the common visits.

It redirects visits to active links and answers unknown slugs. All other requests go on to Django.
"""

import asyncio
import gc
from dataclasses import dataclass
from time import monotonic, time

from django.conf import settings

from shortener.core.gateway import SHORTCUT, Application, Receive, Scope, Send, local_path
from shortener.links.lookup import asks_for_preview, spellings
from shortener.links.slugs import is_route
from shortener.redirects import django_pool, reader, tally
from shortener.redirects.answers import Answer, Answers
from shortener.redirects.cache import Target
from shortener.redirects.channels import open_channel
from shortener.redirects.reader import NoTarget
from shortener.redirects.visitors import source_of

# While the database is down, Django still answers paths that start like this.
NEEDS_NO_DATABASE = (
    "/static/",
    "/favicon.ico",
    "/robots.txt",
    "/-/privacy",
    "/-/live",
    "/-/metrics",
)


@dataclass(slots=True)
class Counters:
    """What this worker has done since it started."""

    redirects: int = 0
    unknown: int = 0
    unavailable: int = 0
    passed_on: int = 0
    cache_hits: int = 0
    cache_misses: int = 0


class FastLane:
    def __init__(self, django: Application) -> None:
        django_pool.watch_connections()
        self.django = django
        self.prefix = settings.FORCE_SCRIPT_NAME or ""
        self.answers = Answers()
        self.reader = reader.Reader(open_channel(reader.PATIENCE_SECONDS))
        self.tally = tally.Tally(open_channel(tally.PATIENCE_SECONDS))
        self.counters = Counters()
        lines = b"".join(b"%b: %b\r\n" % header for header in self.answers.redirect_headers)
        self.redirect_head = b"HTTP/1.1 302 Found\r\n" + lines + b"location: "

    @property
    def unflushed_clicks(self) -> int:
        return self.tally.unflushed

    @property
    def seconds_since_poll(self) -> float:
        return monotonic() - self.reader.polled_at

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._run_lifespan(scope, receive, send)
        path = local_path(scope["path"], self.prefix)
        if answer := await self._answer(scope["method"], path, dict(scope["headers"])):
            return await answer.send(send)
        self.counters.passed_on += 1
        return await self.django(scope, receive, send)

    def shortcut(self, path: str, headers: dict[bytes, bytes]) -> bytes | None:
        """The status line and headers for a GET of a cached link, which is then counted."""
        if self.prefix:
            path = local_path(path, self.prefix)
        location = self._visit_cached("GET", path[1:], headers)
        return location and self.redirect_head + location

    async def _answer(self, method: str, path: str, headers: dict[bytes, bytes]) -> Answer | None:
        text = path[1:]
        if method in ("GET", "HEAD") and _is_visit(text):
            if location := self._visit_cached(method, text, headers):
                return self.answers.redirect(location)
            self.counters.cache_misses += 1
            wanted = spellings(text)
            found = await self.reader.find(wanted) if wanted else NoTarget.UNKNOWN
            if found is NoTarget.UNKNOWN:
                self.counters.unknown += 1
                return self.answers.unknown.answer(headers)
            if found is NoTarget.UNAVAILABLE:
                return self._unavailable(path, headers)
            if isinstance(found, tuple) and (location := self._visit(method, found, headers)):
                return self.answers.redirect(location)
        if self.reader.is_down and not path.startswith(NEEDS_NO_DATABASE):
            return self._unavailable(path, headers)
        return None

    def _visit_cached(self, method: str, slug: str, headers: dict[bytes, bytes]) -> bytes | None:
        target = self.reader.cache.get(slug)
        if target is None or monotonic() > self.reader.trusted_until:
            return None
        if location := self._visit(method, target, headers):
            self.counters.cache_hits += 1
        return location

    def _visit(self, method: str, target: Target, headers: dict[bytes, bytes]) -> bytes | None:
        link_id, location, expires = target
        now = time()
        if now >= expires:
            return None
        source = source_of(method, headers)
        if source is not None:
            self.tally.add(link_id, source, now)
        self.counters.redirects += 1
        return location

    def _unavailable(self, path: str, headers: dict[bytes, bytes]) -> Answer:
        self.counters.unavailable += 1
        for_api = path.startswith("/api/")
        return (self.answers.api_unavailable if for_api else self.answers.unavailable).answer(
            headers
        )

    async def _run_lifespan(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        scope["state"][SHORTCUT] = self.shortcut
        reading = asyncio.create_task(self.reader.run())
        flushing = asyncio.create_task(self.tally.run())
        # Exempt everything loaded so far from garbage collection. Otherwise each full collection
        # would scan all of Django's objects while visitors wait.
        gc.collect()
        gc.freeze()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        reading.cancel()
        await self.tally.stop(flushing)
        await self.reader.channel.close()
        await self.tally.channel.close()
        await send({"type": "lifespan.shutdown.complete"})


def _is_visit(text: str) -> bool:
    return bool(text) and not is_route(text) and not asks_for_preview(text)
