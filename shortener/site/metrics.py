"""Prometheus metrics. Each worker leaves its figures in a file every second; a scrape adds them up.

Not prometheus-client's shared memory: that takes a lock for each count, and a mapped file on a
full disk kills the process that writes to it.
"""

import asyncio
import json
import os
import secrets
import shutil
import socket
import time
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from shortener.core.gateway import Application, Message, Receive, Scope, Send
from shortener.redirects.lane import FastLane

PUBLISH_SECONDS = 1
# A worker that has been silent for longer no longer counts in a gauge.
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 24 * 3600
BUCKETS = ("0.01", "0.03", "0.1", "0.3", "1", "3", "+Inf")
FAMILIES = {
    "lane_answers_total": ("counter", "Requests that the fast lane answered, by answer."),
    "cache_lookups_total": ("counter", "Visits by whether the worker's cache had the link."),
    "pages_total": ("counter", "Requests that Django answered, by class of status."),
    "page_seconds": ("histogram", "How long Django took to begin its answer."),
    "workers": ("gauge", "Workers that are running."),
    "workers_without_database": ("gauge", "Workers that cannot reach the database."),
    "cached_links": ("gauge", "Entries in the workers' caches."),
    "unstored_clicks": ("gauge", "Clicks that are only in memory."),
    "cache_age_seconds": ("gauge", "The longest time since a worker read the change log."),
}


class TimedPages:
    """Counts what Django answers."""

    def __init__(self, django: Application) -> None:
        self.django = django
        self.samples: dict[str, float] = dict.fromkeys(
            [
                *(f'pages_total{{status="{digit}xx"}}' for digit in "2345"),
                *(f'page_seconds_bucket{{le="{bound}"}}' for bound in BUCKETS),
                "page_seconds_sum",
                "page_seconds_count",
            ],
            0,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._count(message["status"], time.monotonic() - started)
            await send(message)

        await self.django(scope, receive, send_and_count)

    def _count(self, status: int, seconds: float) -> None:
        self.samples[f'pages_total{{status="{status // 100}xx"}}'] += 1
        self.samples["page_seconds_count"] += 1
        self.samples["page_seconds_sum"] += seconds
        for bound in BUCKETS:
            self.samples[f'page_seconds_bucket{{le="{bound}"}}'] += seconds <= float(bound)


class Publisher:
    """Stands in front of the lane only to learn when the worker starts and stops."""

    def __init__(self, lane: FastLane, pages: TimedPages) -> None:
        self.lane = lane
        self.pages = pages
        self.file = _node_folder() / f"{secrets.token_hex(8)}.json"

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        application = self._live if scope["type"] == "lifespan" else self.lane
        return application(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        _forget_stopped_nodes()
        publishing = asyncio.create_task(self._keep_publishing())

        async def send_after_last_figures(message: Message) -> None:
            if message["type"] == "lifespan.shutdown.complete":
                publishing.cancel()
                self._write(self._counters())
            await send(message)

        await self.lane(scope, receive, send_after_last_figures)

    async def _keep_publishing(self) -> None:
        while True:
            await asyncio.to_thread(self._write, self._counters() | self._gauges())
            await asyncio.sleep(PUBLISH_SECONDS)

    def _counters(self) -> dict[str, float]:
        counters = self.lane.counters
        return self.pages.samples | {
            'lane_answers_total{answer="redirect"}': counters.redirects,
            'lane_answers_total{answer="unknown"}': counters.unknown,
            'lane_answers_total{answer="unavailable"}': counters.unavailable,
            'cache_lookups_total{result="hit"}': counters.cache_hits,
            'cache_lookups_total{result="miss"}': counters.cache_misses,
        }

    def _gauges(self) -> dict[str, float]:
        return {
            "workers": 1,
            "workers_without_database": int(self.lane.reader.is_down),
            "cached_links": len(self.lane.reader.cache),
            "unstored_clicks": self.lane.unflushed_clicks,
            "cache_age_seconds": round(self.lane.seconds_since_poll, 3),
        }

    def _write(self, samples: dict[str, float]) -> None:
        draft = self.file.with_suffix(".draft")
        # On a full disk the gauge of workers falls, which says enough.
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(samples))
            draft.replace(self.file)


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.PLAINLINK_METRICS_TOKEN
    offered = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(offered, f"Bearer {token}"):
        raise Http404
    samples = _sum_of_workers()
    lines = []
    for family, (kind, meaning) in FAMILIES.items():
        lines += [f"# HELP plainlink_{family} {meaning}", f"# TYPE plainlink_{family} {kind}"]
        lines += [f"plainlink_{key} {samples[key]}" for key in samples if _family(key) == family]
    return HttpResponse("\n".join([*lines, ""]), content_type="text/plain; version=0.0.4")


def _sum_of_workers() -> Counter[str]:
    """Counters include workers that have ended, so they never fall."""
    total = Counter({family: 0 for family, (kind, _) in FAMILIES.items() if kind == "gauge"})
    for file in _node_folder().glob("*.json"):
        is_running = time.time() - file.stat().st_mtime < SILENT_SECONDS
        # A power cut can leave an empty file.
        for key, value in json.loads(file.read_text() or "{}").items():
            if FAMILIES.get(key, ("",))[0] == "gauge" and not is_running:
                continue
            total[key] = (
                max(total[key], value) if key == "cache_age_seconds" else total[key] + value
            )
    return total


def _family(key: str) -> str:
    return "page_seconds" if key.startswith("page_seconds") else key.partition("{")[0]


def _node_folder() -> Path:
    """Named after gunicorn's master, because nodes may share a data folder."""
    return Path(settings.PLAINLINK_DATA_DIR, "metrics", f"{socket.gethostname()}-{os.getppid()}")


def _forget_stopped_nodes() -> None:
    for folder in _node_folder().parent.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > FORGOTTEN_SECONDS:
                shutil.rmtree(folder)
