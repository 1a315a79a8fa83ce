"""Prometheus metrics. Each worker writes its figures to a file every second; a scrape sums them.

prometheus-client writes the answer, but we do not use its multiprocess mode. That takes a lock for
every count, and its memory-mapped files kill the process that writes to them on a full disk.
"""

import asyncio
import json
import os
import secrets
import shutil
import socket
import time
from collections import defaultdict
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from shortener.core.gateway import Application, Message, Receive, Scope, Send
from shortener.redirects.lane import FastLane

if TYPE_CHECKING:
    from prometheus_client import Metric

PUBLISH_SECONDS = 1
# A worker whose file is older than this is taken to have ended, and is left out of the gauges.
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 24 * 3600
BUCKETS = ("0.01", "0.03", "0.1", "0.3", "1", "3", "+Inf")
# Each counter has a description, one label, and the values of that label.
COUNTERS = {
    "lane_answers_total": (
        "Requests that the fast lane answered, by answer.",
        "answer",
        ("redirect", "unknown", "unavailable"),
    ),
    "cache_lookups_total": (
        "Visits by whether the worker's cache had the link.",
        "result",
        ("hit", "miss"),
    ),
    "pages_total": (
        "Requests that Django answered, by class of status.",
        "status",
        ("2xx", "3xx", "4xx", "5xx"),
    ),
}
GAUGES = {
    "workers": "Workers that are running.",
    "workers_without_database": "Workers that cannot reach the database.",
    "cached_links": "Entries in the workers' caches.",
    "unstored_clicks": "Clicks that are only in memory.",
    "cache_age_seconds": "The longest time since a worker read the change log.",
}


class TimedPages:
    """Wraps Django's ASGI application to count and time its answers."""

    def __init__(self, django: Application) -> None:
        self.django = django
        self.samples: defaultdict[str, float] = defaultdict(float)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._count(message["status"], time.monotonic() - started)
            await send(message)

        await self.django(scope, receive, send_and_count)

    def _count(self, status: int, seconds: float) -> None:
        self.samples[f'pages_total{{status="{status // 100}xx"}}'] += 1
        self.samples["page_seconds_sum"] += seconds
        for bound in BUCKETS:
            self.samples[f'page_seconds_bucket{{le="{bound}"}}'] += seconds <= float(bound)


class Publisher:
    """Writes this worker's figures to its file for as long as the worker runs.

    It wraps the fast lane only to receive the ASGI lifespan events, and passes every request on.
    """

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
        # A full disk needs no log line: the file grows old, so the `workers` gauge falls.
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(samples))
            draft.replace(self.file)


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.PLAINLINK_METRICS_TOKEN
    offered = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(offered, f"Bearer {token}"):
        raise Http404
    # Imported here, so that a worker that is never scraped spends no time or memory on it.
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    return HttpResponse(generate_latest(_NodeCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _NodeCollector:
    """Gives prometheus-client the sums of all the workers of this server."""

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client import core

        total = _sum_of_workers()
        for name, (meaning, label, values) in COUNTERS.items():
            counter = core.CounterMetricFamily(f"plainlink_{name}", meaning, labels=[label])
            for value in values:
                counter.add_metric([value], total[f'{name}{{{label}="{value}"}}'])
            yield counter
        yield core.HistogramMetricFamily(
            "plainlink_page_seconds",
            "How long Django took to begin its answer.",
            buckets=[(bound, total[f'page_seconds_bucket{{le="{bound}"}}']) for bound in BUCKETS],
            sum_value=total["page_seconds_sum"],
        )
        for name, meaning in GAUGES.items():
            yield core.GaugeMetricFamily(f"plainlink_{name}", meaning, total[name])


def _sum_of_workers() -> defaultdict[str, float]:
    """Add up the workers' files. Workers that have ended stay in the counters, which never fall."""
    total: defaultdict[str, float] = defaultdict(float)
    for file in _node_folder().glob("*.json"):
        is_running = time.time() - file.stat().st_mtime < SILENT_SECONDS
        # A power cut can leave an empty file.
        for key, value in json.loads(file.read_text() or "{}").items():
            if key in GAUGES and not is_running:
                continue
            total[key] = (
                max(total[key], value) if key == "cache_age_seconds" else total[key] + value
            )
    return total


def _node_folder() -> Path:
    """Servers may share a data folder, so each has a subfolder named by host and master process."""
    return Path(settings.PLAINLINK_DATA_DIR, "metrics", f"{socket.gethostname()}-{os.getppid()}")


def _forget_stopped_nodes() -> None:
    for folder in _node_folder().parent.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > FORGOTTEN_SECONDS:
                shutil.rmtree(folder)
