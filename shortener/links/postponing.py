"""A trace can use up an address that works only once, so it waits until a person has been there.

`point_at` postpones it, and so does a first trace that is redirected to such an address. Whatever
then makes the link due, no process takes it while it waits.
"""

from datetime import timedelta

from django.utils import timezone

from shortener.links.models import POSTPONED_SUSPECTS, Link, Postponement
from shortener.links.writing import end_postponements

# The person's browser must reach the address before we do.
HEAD_START = timedelta(seconds=5)


def spares_one_time(link: Link) -> bool:
    """Whether the link's next trace is its first, and must stop before such an address.

    If the link is in doubt, `trace_suspects_now` then ends the wait at once.
    """
    return not (link.postponement or hasattr(link, "trace"))


def trace_after_visit(link: Link) -> None:
    """Call when a person goes on to the destination."""
    if link.postponement == Postponement.WAITING:
        visited = Link.objects.filter(pk=link.pk, url_hash=link.url_hash)
        end_postponements(visited, timezone.now() + HEAD_START)


def trace_suspects_now() -> None:
    """Adding `?token=` to an address must not keep us from checking a link that is in doubt."""
    suspects = Link.objects.filter(POSTPONED_SUSPECTS)
    # This runs every second, and on SQLite even an update of nothing takes the write lock.
    if suspects.exists():
        end_postponements(suspects, timezone.now())
