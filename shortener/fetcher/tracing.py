"""Follows an address as a browser would, but without running scripts."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import TYPE_CHECKING

from urlcore import Url, shortener_host

from .files import PAGE_TYPES, media_type, offered_download
from .limits import Limits
from .pages import Page, read_page
from .reach import Reach
from .redirect_follower import RedirectFollower
from .results import Halt, Outcome, Trace
from .targets import redirect_target
from .walls import BOT_WALL_HEADERS

if TYPE_CHECKING:
    from .connection import Response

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
    follower = RedirectFollower(url, reach, limits, cookies=True)
    try:
        async with follower.deadline():
            while not (stop_at and stop_at(follower.url)):
                if arrival := await _visit(follower, limits.page_bytes):
                    return arrival
    except Halt as halt:
        return Trace(tuple(follower.hops), halt.outcome, halt.reason)
    return Trace(tuple(follower.hops), Outcome.NOT_FOLLOWED)


async def _visit(follower: RedirectFollower, page_bytes: int) -> Trace | None:
    """Request the current hop. Return the trace if it ends there, or None after moving on."""
    url = follower.url
    page = Page()
    async with follower.request() as response:
        if target := redirect_target(url, response.status, response.header(b"location")):
            follower.move_to(target, "redirect")
            return None
        content_type = response.last_header(b"content-type")
        download = offered_download(url, content_type, response.last_header(b"content-disposition"))
        is_empty = response.status in (204, 205)
        # Browsers show no page for an attachment or an empty response, and ignore a refresh in it.
        if not (is_empty or download):
            header = b", ".join(response.header(b"refresh")).decode("latin-1")
            is_page = media_type(content_type) in PAGE_TYPES
            body, whole = await _beginning(response, page_bytes) if is_page else (b"", True)
            # Parse before the connection is released, so that the limit on connections also
            # limits how many bodies are in memory.
            page = await asyncio.get_running_loop().run_in_executor(
                _reader, read_page, body, content_type, url, whole, header
            )
    if page.target:
        follower.move_to(page.target, page.via)
        return None
    if page.asks_for_reload and follower.got_first_cookie:
        follower.move_to(url, "meta-refresh")
        return None
    has_wall_header = any(map(response.header, BOT_WALL_HEADERS))
    return Trace(
        tuple(follower.hops),
        Outcome.ARRIVED,
        title=page.title,
        obstacle=obstacle_at(url, response.status, has_wall_header, page.obstacle),
        download=download if 200 <= response.status < 300 and not is_empty else None,
        page=page.facts,
    )


def obstacle_at(url: Url, status: int, has_wall_header: bool, in_page: str) -> str:
    """The most telling reason why a response may not be where a visitor ends up."""
    # LinkedIn answers programs with the made-up status 999.
    if status in (429, 999) or has_wall_header or in_page == "bot-wall":
        return "bot-wall"
    if status >= 500:
        return "server-error"
    if status == 401 or (in_page == "sign-in" and status in (200, 403)):
        return "sign-in"
    if shortener_host(url):
        return "shortener"
    return in_page if 200 <= status < 300 else "error-page"


async def _beginning(response: "Response", size: int) -> tuple[bytes, bool]:
    """Up to `size` bytes of the body, and whether they are known to be all of it."""
    body = bytearray()
    try:
        async with aclosing(response.chunks()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) >= size:
                    return bytes(body[:size]), False
    except Halt as halt:
        # If the connection breaks, browsers show the part that arrived, so we read it too.
        if halt.reason != "connection" or not body:
            raise
        return bytes(body), False
    return bytes(body), True
