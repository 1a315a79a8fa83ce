"""What one trace may spend, and the connection slots that all fetches share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary


@dataclass(frozen=True, slots=True)
class Limits:
    hops: int = 10
    seconds: float = 10
    page_bytes: int = 256 * 1024
    connections: int = 32
    connections_per_host: int = 4


# A semaphore belongs to one event loop. Each lives only while a fetch holds or awaits it,
# so neither finished loops nor visited hosts pile up.
_semaphores: WeakValueDictionary[
    tuple[asyncio.AbstractEventLoop, str | None, int], asyncio.Semaphore
] = WeakValueDictionary()


def _semaphore(host: str | None, size: int) -> asyncio.Semaphore:
    return _semaphores.setdefault((asyncio.get_running_loop(), host, size), asyncio.Semaphore(size))


@asynccontextmanager
async def connection_slot(host: str, limits: Limits) -> AsyncIterator[None]:
    # The host's slot comes first, so that a queue for one host takes nothing from the others.
    async with (
        _semaphore(host.rstrip("."), limits.connections_per_host),
        _semaphore(None, limits.connections),
    ):
        yield
