"""When our own links are traced: soon while new or busy, rarely when old."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from shortener.clicks.models import DailyClicks
from shortener.links.models import Link, Postponement
from shortener.links.pacing import LEASE
from shortener.links.writing import lease_traces, schedule_traces

# Up to this age, this long between traces.
PAUSES = [
    (timedelta(hours=1), timedelta(minutes=15)),
    (timedelta(days=1), timedelta(hours=3)),
    (timedelta(days=7), timedelta(days=1)),
    (timedelta(days=90), timedelta(days=7)),
]
LONGEST_PAUSE = timedelta(days=30)
PAUSE_AFTER_FAILURE = timedelta(hours=1)
BUSY_PAUSE = timedelta(hours=6)
BUSY_CLICKS_A_DAY = 100


def pause_after_trace(link: Link, failing_since: datetime | None = None) -> timedelta:
    pause = LONGEST_PAUSE
    if link.status not in ("blocked", "expired"):
        age = timezone.now() - (link.destination_changed_at or link.created_at)
        pause = next((pause for up_to, pause in PAUSES if age < up_to), LONGEST_PAUSE)
        if failing_since:
            # Confirm a failure soon, and look less often the longer it has lasted.
            pause = min(pause, max(PAUSE_AFTER_FAILURE, timezone.now() - failing_since))
    if pause > BUSY_PAUSE and _busy_today().filter(link=link).exists():
        pause = BUSY_PAUSE
    # A page often appears only when its link starts, and must not count as gone after that.
    if link.starts_at and (until_start := link.starts_at - timezone.now()) > timedelta(0):
        return min(pause, until_start)
    return pause


def hasten_busy_links() -> None:
    """An old link that is suddenly busy should not wait weeks for its turn."""
    waiting = Link.objects.filter(trace_due_at__gt=timezone.now() + BUSY_PAUSE)
    for pk in waiting.filter(pk__in=_busy_today().values("link_id")).values_list("pk", flat=True):
        schedule_traces(waiting.filter(pk=pk), timezone.now())


def lease_due_links(count: int) -> list[Link]:
    """Take due links for this process: until the lease ends, no other finds them due."""
    # Latest first, so that a new link does not queue behind an import or an outage.
    due = Link.objects.filter(trace_due_at__lte=timezone.now()).order_by("-trace_due_at")
    links = lease_traces(due, LEASE, count)
    for link in links:
        if not _is_traceable(link):
            # A change that has made it traceable meanwhile has also given it a new time.
            schedule_traces(Link.objects.filter(pk=link.pk, trace_due_at=link.trace_due_at), None)
    return list(filter(_is_traceable, links))


def _is_traceable(link: Link) -> bool:
    return bool(link.url) and not link.deleted_at and link.postponement != Postponement.WAITING


def _busy_today() -> QuerySet[DailyClicks]:
    return DailyClicks.objects.filter(day=timezone.localdate(), clicks__gte=BUSY_CLICKS_A_DAY)
