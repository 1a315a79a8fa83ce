"""The browser program's HTTP server, which opens one page at a time."""

import asyncio
import logging

from aiohttp import web
from django.utils.crypto import constant_time_compare
from playwright.async_api import Error as PlaywrightError

import urlcore

from .chromium import START_SECONDS, fresh_chromium
from .protocol import PATH, PageRequest
from .visit import Options, visit

MAX_WAITING = 4

logger = logging.getLogger(__name__)


async def application(options: Options, secret: str) -> web.Application:
    # Find out now, and not at the first page, whether Chromium can start with its sandbox.
    async with fresh_chromium(options.chromium) as chromium:
        logger.info("Chromium %s runs with its sandbox.", chromium.browser.version)
    lock = asyncio.Lock()
    places = asyncio.Semaphore(1 + MAX_WAITING)

    async def trace(request: web.Request) -> web.Response:
        _require_secret(request, secret)
        question = await _question_in(request)
        if places.locked():
            raise web.HTTPServiceUnavailable(text="Too many pages are waiting.")
        async with places, lock:
            if request.transport is None:
                raise web.HTTPRequestTimeout(text="The node has stopped waiting.")
            try:
                async with asyncio.timeout(START_SECONDS + options.seconds):
                    response = await visit(question, options)
            except (PlaywrightError, TimeoutError) as error:
                logger.error("Chromium failed: %r", error)
                raise web.HTTPServiceUnavailable(text="Chromium failed.") from None
        return web.json_response(text=response.model_dump_json())

    app = web.Application()
    app.router.add_post(PATH, trace)
    return app


def _require_secret(request: web.Request, secret: str) -> None:
    sent = request.headers.get("Authorization", "")
    if not (sent.isascii() and constant_time_compare(sent, f"Bearer {secret}")):
        raise web.HTTPUnauthorized(
            headers={"WWW-Authenticate": "Bearer"},
            text="Send this program's PLAINLINK_BROWSER_SECRET as `Authorization: Bearer SECRET`.",
        )


async def _question_in(request: web.Request) -> PageRequest:
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        question = PageRequest.model_validate_json(await request.read())
        question.url = urlcore.parse(question.url).href
        for address in question.own_addresses:
            urlcore.parse(address)
        return PageRequest.model_validate(question.model_dump())
    except (ValueError, urlcore.InvalidUrl) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
