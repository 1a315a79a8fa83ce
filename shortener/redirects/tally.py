"""Sums a worker's clicks in memory and writes them to the database in batches."""

import asyncio
import logging
import secrets
import time
from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from django.utils import timezone

from shortener.clicks.models import OTHER_SITES
from shortener.redirects.connections import Connection, Refused
from shortener.redirects.counts import Batch
from shortener.redirects.spool import spool
from shortener.redirects.visitors import AUTOMATED, DIRECT

FLUSH_SECONDS = 0.25
# The cost of a flush depends on the number of rows, not of clicks. A busy worker therefore waits
# longer, so that more clicks share a row.
BUSY_FLUSH_SECONDS = 0.6
BUSY_SUMS = 500
TIMEOUT_SECONDS = 5
LAST_FLUSH_SECONDS = 3
MAX_SUMS_A_BATCH = 10_000
# With this many sums in memory, as in a long database outage, new referring sites are counted
# together as "other sites". That limits memory use.
MAX_NAMED_SUMS = 30_000

logger = logging.getLogger(__name__)


class Tally:
    def __init__(self, database: Connection) -> None:
        self.database = database
        self.sums: dict[tuple[int, str, str], int] = {}
        self.day = ""
        self.day_ends = 0.0
        self.writer = secrets.token_hex(16)
        self.batches = 0
        self.unconfirmed: deque[Batch] = deque()
        self.is_failing = False
        self.stopping = asyncio.Event()

    @property
    def unflushed(self) -> int:
        waiting = [self.sums, *(batch.sums for batch in self.unconfirmed)]
        return sum(sum(sums.values()) for sums in waiting)

    def add(self, link_id: int, source: str, now: float) -> None:
        if now >= self.day_ends:
            self._start_day(now)
        sums, key = self.sums, (link_id, self.day, source)
        if len(sums) >= MAX_NAMED_SUMS and key not in sums and source not in (AUTOMATED, DIRECT):
            key = (link_id, self.day, OTHER_SITES)
        sums[key] = sums.get(key, 0) + 1

    async def run(self) -> None:
        """Flush until `stopping` is set, and once more."""
        while not self.stopping.is_set():
            pause = BUSY_FLUSH_SECONDS if len(self.sums) > BUSY_SUMS else FLUSH_SECONDS
            due = time.monotonic() + pause
            await self.flush()
            with suppress(TimeoutError):
                async with asyncio.timeout(due - time.monotonic()):
                    await self.stopping.wait()
        await self.flush()

    async def stop(self, running: asyncio.Task[None]) -> None:
        """Store the remaining clicks in the database, or in a spool file if that fails."""
        self.stopping.set()
        await asyncio.wait([running], timeout=LAST_FLUSH_SECONDS)
        running.cancel()
        self._seal()
        if self.unconfirmed:
            spool(self.unconfirmed)

    async def flush(self) -> None:
        # Send waiting batches before making new ones. During an outage the first step fails, so new
        # clicks keep adding up in `sums` instead of piling up as batches.
        try:
            await self._send()
            self._seal()
            await self._send()
        except Exception as error:
            if not self.is_failing:
                logger.error("Clicks are kept in memory until they can be stored: %s", error)
            self.is_failing = True
        else:
            self.is_failing = False

    async def _send(self) -> None:
        while self.unconfirmed:
            # `Refused` means that this batch is stored already: an earlier attempt succeeded, but
            # its answer did not reach us.
            with suppress(Refused):
                await self.database.run(*self.unconfirmed[0].statements())
            self.unconfirmed.popleft()

    def _seal(self) -> None:
        """Move the current sums into numbered batches, which no longer change."""
        sums, self.sums = iter(self.sums.items()), {}
        while part := dict(islice(sums, MAX_SUMS_A_BATCH)):
            self.batches += 1
            self.unconfirmed.append(Batch(self.writer, self.batches, part))

    def _start_day(self, now: float) -> None:
        zone = timezone.get_default_timezone()
        today = datetime.fromtimestamp(now, zone).date()
        self.day = today.isoformat()
        midnight = datetime.combine(today + timedelta(days=1), datetime.min.time(), zone)
        self.day_ends = midnight.timestamp()
