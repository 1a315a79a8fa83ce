"""Turns Chromium's DevTools events into the hops of a page's main frame."""

import time
from typing import Any

import urlcore
from shortener.fetcher import Limits, Outcome
from shortener.fetcher.results import Halt
from shortener.fetcher.targets import check_length, without_fragment
from urlcore import Url

from .protocol import ResponseHop, Via

Event = dict[str, Any]
_VIA_REASONS: dict[str, Via] = {"httpHeaderRefresh": "refresh", "metaTagRefresh": "meta-refresh"}


class Navigations:
    def __init__(self, start: Url) -> None:
        self.frame_id = ""
        self.url = start
        self.hops = [ResponseHop(url=start.href, via="start")]
        # The last hop's response headers, and Chromium's name for its error if it failed.
        self.headers: dict[str, str] = {}
        self.error = ""
        # Set once we record no further hop.
        self.halt: Halt | None = None
        self.responded_at: float | None = None
        self.is_loading = True
        self._request_id = ""
        self._next_via: Via = "script"

    def on_navigation_wanted(self, event: Event) -> None:
        if event["frameId"] == self.frame_id:
            self._next_via = _VIA_REASONS.get(event["reason"], "script")

    def on_request(self, event: Event) -> None:
        if self.halt or (event.get("frameId"), event.get("type")) != (self.frame_id, "Document"):
            return
        request, redirect = event["request"], event.get("redirectResponse")
        if redirect:
            self.hops[-1].status = redirect["status"]
        if self._request_id:
            via = "redirect" if redirect else self._next_via
            try:
                self._move_to(request["url"] + request.get("urlFragment", ""), via)
            except Halt as halt:
                self.halt = halt
        self._request_id = event["requestId"]

    def _move_to(self, address: str, via: Via) -> None:
        try:
            url = urlcore.parse(address)
        except urlcore.InvalidUrl:
            raise Halt(Outcome.UNREACHABLE, "bad-location") from None
        check_length(url)
        if len(self.hops) >= Limits().hops:
            seen = any(hop.url.partition("#")[0] == without_fragment(url) for hop in self.hops)
            raise Halt(Outcome.LOOP if seen else Outcome.TOO_MANY_HOPS)
        self.url, self.headers, self.error, self.responded_at = url, {}, "", None
        self.hops.append(ResponseHop(url=url.href, via=via))
        self._next_via, self.is_loading = "script", True

    def on_response(self, event: Event) -> None:
        if event["requestId"] == self._request_id and not self.halt:
            response = event["response"]
            self.hops[-1].status = response["status"] if response["status"] >= 100 else None
            self.headers = {name.lower(): value for name, value in response["headers"].items()}
            self.responded_at = time.monotonic()

    def on_failure(self, event: Event) -> None:
        if event["requestId"] == self._request_id:
            self.error = event["errorText"]
            self.responded_at = self.responded_at or time.monotonic()

    def on_content_loaded(self, event: Event) -> None:
        if self.responded_at:
            self.is_loading, self.responded_at = False, time.monotonic()

    @property
    def stayed_on_page(self) -> bool:
        """A download, an empty response or `tel:` leaves the page that led there on the screen."""
        came_from_page = any(hop.via not in ("start", "redirect") for hop in self.hops)
        return "ERR_ABORTED" in self.error and came_from_page

    def has_rested(self, seconds: float) -> bool:
        """Whether the last page has been there this long without sending us on."""
        is_there = not self.is_loading or self.error
        return bool(
            is_there and self.responded_at and time.monotonic() > self.responded_at + seconds
        )
