"""The limits on one trace, and on the number of connections that are open at once."""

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


# A semaphore works in only one event loop, so the loop is part of the key. The references are weak,
# so an entry disappears once no fetch uses it, and the dict does not grow with every host visited.
_semaphores: WeakValueDictionary[
    tuple[asyncio.AbstractEventLoop, str | None, int], asyncio.Semaphore
] = WeakValueDictionary()


def _semaphore(host: str | None, size: int) -> asyncio.Semaphore:
    return _semaphores.setdefault((asyncio.get_running_loop(), host, size), asyncio.Semaphore(size))


@asynccontextmanager
async def connection_slot(host: str, limits: Limits) -> AsyncIterator[None]:
    # Wait for the host's limit first. Otherwise requests that queue for one busy host would use up
    # the overall limit and block requests to other hosts.
    async with (
        _semaphore(host.rstrip("."), limits.connections_per_host),
        _semaphore(None, limits.connections),
    ):
        yield
