"""When links are traced: at their start, and one by one if they arrive in bulk."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count

from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.screening import ratelimits

TRACE_SPACING = timedelta(seconds=1)
# How long a process may take over one trace before another takes it over.
LEASE = timedelta(minutes=2)


def trace_at_start(link: Link) -> None:
    """Bring the next trace forward to the link's new start, without saving."""
    now = timezone.now()
    # An earlier time may be the lease of a running trace, whose result a change would discard.
    if link.trace_due_at and link.trace_due_at > now + LEASE:
        link.trace_due_at = min(link.trace_due_at, max(link.starts_at or now, now))


def trace_times(start: datetime) -> Iterator[datetime]:
    return (start + n * TRACE_SPACING for n in count(1))


def pace_traces(links: Sequence[Link], by: Actor) -> None:
    """Schedule new links after those of the member's earlier batches, without saving."""
    traced = [link for link in links if link.may_trace and link.url]
    start = ratelimits.book_time("bulk-traces", by, len(traced) * TRACE_SPACING)
    for link, moment in zip(traced, trace_times(start), strict=False):
        link.trace_due_at = moment
