"""Opens one page in Chromium, watches where it goes, and takes a picture of where it ends."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import asdict, dataclass

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError

import urlcore
from shortener.fetcher import Limits, Outcome, Reach
from shortener.fetcher.files import offered_download
from shortener.fetcher.pages import Page, read_facts, read_page
from shortener.fetcher.results import Halt
from shortener.fetcher.tracing import obstacle_at
from shortener.fetcher.walls import BOT_WALL_HEADERS

from .chromium import Chromium, fresh_chromium
from .identity import chrome_on_windows
from .navigations import Event, Navigations
from .protocol import (
    MAX_PICTURE_BYTES,
    MAX_TEXT_LENGTH,
    PICTURE_SIZE,
    PageRequest,
    PageResponse,
    ResponseFacts,
    ResponseFile,
)
from .proxy import Proxy, is_under

MAX_MEMORY_BYTES = 1024**3
POLL_SECONDS = 0.1
PICTURE_SECONDS = 2
WIDTH, HEIGHT = 1280, 800
# Embedded pictures and styles can push a form beyond the part of a page that we read.
_CUT_LONG_VALUES = """.replace(/[^<>"]+/g, run => run.slice(0, 500))"""


@dataclass(frozen=True)
class Options:
    chromium: str
    reach: Reach
    # The port on which the program takes questions.
    port: int
    seconds: float
    watch_seconds: float


async def visit(question: PageRequest, options: Options) -> PageResponse:
    """Whatever the page does, the result is a response. Only a Chromium that is broken raises."""
    way = Navigations(urlcore.parse(question.url))
    if options.reach.is_off:
        return PageResponse(hops=way.hops, outcome=Outcome.NOT_FOLLOWED, reason="off")
    async with (
        Proxy(options.reach, options.port, question.own_addresses) as proxy,
        fresh_chromium(options.chromium) as chromium,
    ):
        await _keep_away(chromium.browser, question.own_addresses)
        tab = await _open_tab(chromium.browser, proxy, way)
        looking = asyncio.create_task(_look(tab, way, proxy, options.watch_seconds))
        try:
            async with asyncio.timeout(options.seconds):
                await _wait_within_limits(looking, chromium, proxy)
            return looking.result()
        except TimeoutError:
            halt = Halt(Outcome.UNREACHABLE, "timeout")
        except PlaywrightError:
            halt = Halt(Outcome.UNREACHABLE, "overloaded")
        except Halt as reached:
            halt = reached
        finally:
            looking.cancel()
        return PageResponse(hops=way.hops, outcome=halt.outcome, reason=halt.reason)


async def _wait_within_limits(
    task: asyncio.Task[PageResponse], chromium: Chromium, proxy: Proxy
) -> None:
    while not task.done():
        await asyncio.wait([task], timeout=POLL_SECONDS)
        if proxy.is_exhausted or chromium.memory_bytes() > MAX_MEMORY_BYTES:
            raise Halt(Outcome.UNREACHABLE, "overloaded")


async def _keep_away(browser: Browser, addresses: list[str]) -> None:
    """Fail every request under these addresses.

    The proxy cannot do this, because it sees no paths. Unlike Playwright's routing, a session with
    the whole browser also sees redirected requests and those of workers.
    """
    session = await browser.new_browser_cdp_session()

    async def decide(event: Event) -> None:
        request = {"requestId": event["requestId"]}
        with suppress(PlaywrightError, urlcore.InvalidUrl):
            if not is_under(event["request"]["url"], addresses):
                await session.send("Fetch.continueRequest", request)
            else:
                await session.send(
                    "Fetch.failRequest", request | {"errorReason": "BlockedByClient"}
                )

    session.on("Fetch.requestPaused", decide)
    if addresses:
        await session.send("Fetch.enable")


async def _open_tab(browser: Browser, proxy: Proxy, way: Navigations) -> CDPSession:
    context = await browser.new_context(
        proxy={"server": f"socks5://127.0.0.1:{proxy.port}", "bypass": "<-loopback>"},
        accept_downloads=False,
        viewport={"width": WIDTH, "height": HEIGHT},
    )
    # Playwright dismisses dialogs by itself.
    tab = await context.new_cdp_session(await context.new_page())
    await tab.send("Emulation.setUserAgentOverride", chrome_on_windows(browser.version))
    way.frame_id = (await tab.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    tab.on("Page.frameRequestedNavigation", way.on_navigation_wanted)
    tab.on("Page.domContentEventFired", way.on_content_loaded)
    tab.on("Network.requestWillBeSent", way.on_request)
    tab.on("Network.responseReceived", way.on_response)
    tab.on("Network.loadingFailed", way.on_failure)
    await tab.send("Page.enable")
    await tab.send("Network.enable")
    return tab


async def _look(
    tab: CDPSession, way: Navigations, proxy: Proxy, watch_seconds: float
) -> PageResponse:
    await tab.send("Page.navigate", {"url": way.url.href})
    while True:
        while not (way.halt or way.has_rested(watch_seconds)):
            await asyncio.sleep(POLL_SECONDS)
        if way.halt:
            raise way.halt
        count = len(way.hops)
        try:
            response = await _describe(tab, way, proxy)
        except PlaywrightError:
            if len(way.hops) == count:
                raise
        # The page may have moved on while we described it.
        if len(way.hops) == count and not way.halt:
            return response


async def _describe(tab: CDPSession, way: Navigations, proxy: Proxy) -> PageResponse:
    url, status, headers = way.url, way.hops[-1].status, way.headers
    if status is None:
        halt = _failure(way, proxy)
        picture = await _picture_if_shown(tab, way)
        return PageResponse(
            hops=way.hops, outcome=halt.outcome, reason=halt.reason, picture=picture
        )
    file = offered_download(
        url, headers.get("content-type", ""), headers.get("content-disposition", "")
    )
    page = Page() if way.error else await _read_page(tab, way)
    if way.error and not file and status == 200:
        raise _failure(way, proxy)
    has_wall_header = any(name.decode() in headers for name in BOT_WALL_HEADERS)
    return PageResponse(
        hops=way.hops,
        outcome=Outcome.ARRIVED,
        obstacle=obstacle_at(url, status, has_wall_header, page.obstacle),
        title=page.title[:MAX_TEXT_LENGTH],
        download=ResponseFile(**asdict(file)) if file and status == 200 else None,
        page=ResponseFacts(**asdict(page.facts)) if page.facts else None,
        picture=await _picture_if_shown(tab, way),
    )


def _failure(way: Navigations, proxy: Proxy) -> Halt:
    url = way.url
    if url.scheme not in ("http", "https"):
        return Halt(Outcome.REFUSED, "scheme")
    if "BLOCKED_BY_CLIENT" in way.error:
        return Halt(Outcome.NOT_FOLLOWED)
    if "_REDIRECT" in way.error:
        return Halt(Outcome.UNREACHABLE, "bad-location")
    if "_CERT_" in way.error or "_SSL_" in way.error:
        return Halt(Outcome.UNREACHABLE, "tls")
    return proxy.failure_at(url.host.strip("[]"), url.effective_port)


async def _read_page(tab: CDPSession, way: Navigations) -> Page:
    markup = await _markup(tab, way)
    refresh = way.headers.get("refresh", "")
    page = read_page(markup, "text/html; charset=utf-8", way.url, True, refresh)
    obstacle = page.obstacle
    if page.target:
        obstacle = "frame" if page.via == "frame" else "refresh"
    elif obstacle == "script":
        # Its scripts have run. One that names `location` may still lead on later, or for others.
        obstacle = "refresh" if b"location" in markup else ""
    facts = page.facts
    if len(markup) >= Limits().page_bytes:
        shorter = await _markup(tab, way, _CUT_LONG_VALUES)
        facts = read_facts(shorter.decode(), way.url) or facts
    return Page(title=page.title, obstacle=obstacle, facts=facts)


async def _markup(tab: CDPSession, way: Navigations, change: str = "") -> bytes:
    """The page as its scripts have left it, from a context that they cannot tamper with."""
    world = await tab.send("Page.createIsolatedWorld", {"frameId": way.frame_id})
    expression = f"document.documentElement?.outerHTML{change}.slice(0, {Limits().page_bytes})"
    found = await tab.send(
        "Runtime.evaluate", {"expression": expression, "contextId": world["executionContextId"]}
    )
    markup: str = found["result"].get("value", "")
    return markup.encode(errors="replace")


async def _picture_if_shown(tab: CDPSession, way: Navigations) -> bytes:
    if not way.error:
        return await _take_picture(tab)
    if way.stayed_on_page:
        # A page that was cut off before it was first drawn never gives a picture.
        with suppress(TimeoutError, PlaywrightError):
            return await asyncio.wait_for(_take_picture(tab), PICTURE_SECONDS)
    return b""


async def _take_picture(tab: CDPSession) -> bytes:
    view = (await tab.send("Page.getLayoutMetrics"))["cssVisualViewport"]
    clip = {"x": view["pageX"], "y": view["pageY"], "width": WIDTH, "height": HEIGHT}
    clip["scale"] = PICTURE_SIZE[0] / WIDTH
    shot = await tab.send("Page.captureScreenshot", {"format": "jpeg", "quality": 60, "clip": clip})
    picture = base64.b64decode(shot["data"])
    return picture if len(picture) <= MAX_PICTURE_BYTES else b""
