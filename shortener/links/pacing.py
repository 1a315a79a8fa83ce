"""When links that arrive in bulk are first traced, so that we do not flood their sites."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count

from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.screening import ratelimits

TRACE_SPACING = timedelta(seconds=1)


def trace_times(start: datetime) -> Iterator[datetime]:
    return (start + n * TRACE_SPACING for n in count(1))


def pace_traces(links: Sequence[Link], by: Actor) -> None:
    """Schedule new links after those of the member's earlier batches, without saving."""
    traced = [link for link in links if link.may_trace and link.url]
    start = ratelimits.book_time("bulk-traces", by, len(traced) * TRACE_SPACING)
    for link, moment in zip(traced, trace_times(start), strict=False):
        link.trace_due_at = moment
