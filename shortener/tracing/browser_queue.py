"""Which of our links wait for the browser. It is slow, so most links never do."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from shortener import fetcher
from shortener.database.leases import lease
from shortener.links.models import BrowserVisit, Link, Trace, links_by_id
from shortener.links.pacing import LEASE
from shortener.links.writing import schedule_traces
from shortener.tracing.browser import has_browser
from shortener.tracing.schedule import LONGEST_PAUSE

PAUSE_BETWEEN_REPORTS = timedelta(minutes=10)
SHORTEST_RETRY = timedelta(seconds=10)
LONGEST_RETRY = timedelta(hours=1)


def ask_for_browser(ids: Collection[int], *, urgently: bool = False) -> None:
    """Call with the links locked. An urgent visit waits for the link's next plain trace."""
    if not has_browser():
        return
    now = timezone.now()
    values = {"due_at": now, **({"is_urgent": True, "urged_at": now} if urgently else {})}
    visits = [BrowserVisit(link_id=pk, **values) for pk in ids]
    BrowserVisit.objects.bulk_create(
        visits, 1000, update_conflicts=True, unique_fields=["link"], update_fields=list(values)
    )


def ask_after_report(ids: Collection[int]) -> None:
    """Anyone can report a link, so repeated reports must not keep the browser busy."""
    if not has_browser():
        return
    now = timezone.now()
    links = links_by_id(ids).filter(may_trace=True, deleted_at=None).exclude(url="")
    links = links.exclude(browser_visit__urged_at__gt=now - PAUSE_BETWEEN_REPORTS)
    wanted = list(links.values_list("pk", flat=True))
    ask_for_browser(wanted, urgently=True)
    schedule_traces(links_by_id(wanted), timezone.now())


def after_plain_trace(link: Link, trace: Trace, found: fetcher.Trace) -> None:
    """Ask for the browser if it may see more. Call before saving the trace."""
    browser = trace.browser_findings
    if browser and not has_browser():
        # The operator has given up the browser, so nothing else would ever clear its findings.
        age = timezone.now() - datetime.fromisoformat(browser["checked_at"])
        trace.browser = None if age > LONGEST_PAUSE else browser
    # What only the browser found, only the browser can confirm or clear.
    knows_more = browser and (
        browser["saw_more"]
        or trace.all_addresses != trace.known_addresses
        or (browser["found"].get("page") and not found.page)
    )
    is_no_page = found.outcome == fetcher.Outcome.NOT_FOLLOWED or found.reason == "scheme"
    if found.was_off:
        is_no_page = not found.final_url.startswith(("http:", "https:"))
    if knows_more or not (found.complete or is_no_page) or _was_edited_since_visit(link, trace):
        ask_for_browser([trace.pk])


def _was_edited_since_visit(link: Link, trace: Trace) -> bool:
    """An edit discards what the browser saw, which must not rid a cloaked link of its warning."""
    if not (has_browser() and link.destination_changed_at):
        return False
    browser = trace.browser_findings
    if browser and browser["found"]["hops"][0]["url"] == link.url:
        return False
    return BrowserVisit.objects.filter(link=link).exists()


def lease_due_visit() -> BrowserVisit | None:
    """Take one link for this process: until the lease ends, no other finds it due."""
    now = timezone.now()
    due = BrowserVisit.objects.filter(due_at__lte=now, link__may_trace=True, link__deleted_at=None)
    due = due.filter(link__postponement=None)
    # We compare the browser's trace with a plain one, so that must be a fresh one.
    due = due.filter(link__trace__isnull=False).exclude(urged_at__gt=F("link__trace__checked_at"))
    due = due.select_related("link").defer("picture").order_by("-is_urgent", "-due_at")
    return next(iter(lease(due, "due_at", LEASE)), None)


def postpone(visit: BrowserVisit) -> None:
    """After a failure, wait as long again as the link has waited since its plain trace."""
    now = timezone.now()
    trace = getattr(visit.link, "trace", None)
    waited = now - trace.checked_at if trace else SHORTEST_RETRY
    retry_at = now + min(max(waited, SHORTEST_RETRY), LONGEST_RETRY)
    BrowserVisit.objects.filter(pk=visit.pk, due_at=visit.due_at).update(due_at=retry_at)
