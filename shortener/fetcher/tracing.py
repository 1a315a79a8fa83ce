"""Follows an address as a browser without scripts would."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import TYPE_CHECKING

from urlcore import Url

from .limits import Limits
from .pages import Page, read_page
from .reach import Reach
from .redirect_follower import RedirectFollower
from .results import Halt, Outcome, Trace
from .targets import redirect_target, refresh_target, without_fragment

if TYPE_CHECKING:
    from .connection import Answer

# For the last four types, browsers guess from the content, so the answer may be shown as HTML.
_HTML_TYPES = frozenset(
    {
        b"text/html",
        b"application/xhtml+xml",
        b"",
        b"*/*",
        b"unknown/unknown",
        b"application/unknown",
    }
)
# Pages are parsed in a single thread, so that the event loop shares the GIL with only one parser.
_reader = ThreadPoolExecutor(1, thread_name_prefix="fetcher-html")


async def trace(
    url: Url,
    reach: Reach,
    *,
    limits: Limits = Limits(),  # noqa: B008 (immutable)
    stop_at: Callable[[Url], bool] | None = None,
) -> Trace:
    """Follow `url` to its end. Whatever a server does, the result is a Trace, never an error.

    An address for which `stop_at` is true becomes the last hop without being requested.
    """
    follower = RedirectFollower(url, reach, limits)
    try:
        async with follower.deadline():
            while not (stop_at and stop_at(follower.url)):
                page = await _visit(follower, limits.page_bytes)
                if page is not None:
                    return Trace(tuple(follower.hops), Outcome.ARRIVED, title=page.title)
    except Halt as halt:
        return Trace(tuple(follower.hops), halt.outcome, halt.reason)
    return Trace(tuple(follower.hops), Outcome.NOT_FOLLOWED)


async def _visit(follower: RedirectFollower, page_bytes: int) -> Page | None:
    """Request the current hop. Return its page, or None after moving on to the next hop."""
    url = follower.url
    page = Page()
    async with follower.request() as answer:
        if target := redirect_target(url, answer.status, answer.header(b"location")):
            follower.move_to(target, "redirect")
            return None
        if not _is_shown(answer):
            return page
        refresh = refresh_target(b", ".join(answer.header(b"refresh")).decode("latin-1"), url, url)
        if refresh and _leaves(url, refresh):
            follower.move_to(refresh, "refresh")
            return None
        if _main_value(answer, b"content-type") in _HTML_TYPES:
            body = await _beginning(answer, page_bytes)
            # Parse before the connection is released, so that the limit on connections also
            # limits how many bodies are in memory.
            page = await asyncio.get_running_loop().run_in_executor(
                _reader, read_page, body, answer.charset, url
            )
    if page.refresh and _leaves(url, page.refresh):
        follower.move_to(page.refresh, "meta-refresh")
        return None
    return page


def _leaves(url: Url, target: Url) -> bool:
    return without_fragment(target) != without_fragment(url)


def _is_shown(answer: "Answer") -> bool:
    """Browsers show no page for a download or an empty answer, and ignore a refresh in it."""
    is_download = _main_value(answer, b"content-disposition") == b"attachment"
    return answer.status not in (204, 205) and not is_download


def _main_value(answer: "Answer", header: bytes) -> bytes:
    last = (answer.header(header) or [b""])[-1]
    return last.partition(b";")[0].rpartition(b",")[2].strip().lower()


async def _beginning(answer: "Answer", size: int) -> bytes:
    body = bytearray()
    try:
        async with aclosing(answer.chunks()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) >= size:
                    break
    except Halt as halt:
        # If the connection breaks, browsers show the part that arrived, so we read it too.
        if halt.reason != "connection" or not body:
            raise
    return bytes(body[:size])
