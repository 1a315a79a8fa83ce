"""Following all the links of a checked message at once."""

import asyncio
import time

from asgiref.sync import async_to_sync

from shortener.checker.expansion import running_traces
from shortener.checker.messages.checking import MessageAssessment
from shortener.checker.messages.followed import to_follow, with_traces
from shortener.core.concurrency import release_connection
from shortener.core.refusals import Refusal
from shortener.fetcher import Trace
from shortener.identity.actors import Actor
from shortener.screening import ratelimits
from shortener.tracing import following
from urlcore import Url

# No more than the fetcher's connections to one host, since a message's links often share one.
AT_ONCE = 4
# No trace starts later than this. Each may take ten seconds more.
STARTING_SECONDS = 20


def follow_all(message: MessageAssessment, by: Actor) -> tuple[MessageAssessment, Refusal | None]:
    """Follow the worst links first, until the time is up or the refusal stops us."""
    release_connection()
    traces, refusal = async_to_sync(_traces_of)(to_follow(message), by)
    return with_traces(message, traces), refusal


async def _traces_of(urls: dict[int, Url], by: Actor) -> tuple[dict[int, Trace], Refusal | None]:
    waiting = iter(urls.items())
    deadline = time.monotonic() + STARTING_SECONDS
    traces: dict[int, Trace] = {}

    async def work_off() -> Refusal | None:
        for place, url in waiting:
            try:
                with running_traces.hold():
                    await following.query_and_disconnect(ratelimits.spend, ratelimits.FOLLOW, by)
                    traces[place] = await following.follow(url, spare_one_time=True)
            except Refusal as refusal:
                return refusal
            if time.monotonic() > deadline:
                break
        return None

    refusals = await asyncio.gather(*(work_off() for _each in range(AT_ONCE)))
    return traces, next(filter(None, refusals), None)
