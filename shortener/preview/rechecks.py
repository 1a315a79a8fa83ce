"""Tracing our own links in the background, and what follows from a trace."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import asdict

from asgiref.sync import async_to_sync
from django.conf import settings
from django.utils import timezone

import urlcore
from shortener import fetcher
from shortener.identity.actors import AUTOMATIC
from shortener.links import audit
from shortener.links.chain_changes import record_chain
from shortener.links.destinations import site_name
from shortener.links.models import Link, Trace
from shortener.links.writing import writing_links
from shortener.preview import schedule
from shortener.preview.following import follow, query_and_disconnect

AT_ONCE = 12
GONE_STATUSES = (404, 410)
MAX_KNOWN_ADDRESSES = 100

logger = logging.getLogger(__name__)


def trace_due_links() -> None:
    """Return once no link is due."""
    if not settings.PLAINLINK_FETCH.is_off:
        async_to_sync(_trace_due_links)()


async def _trace_due_links() -> None:
    running: set[asyncio.Task[None]] = set()
    while True:
        for link in await query_and_disconnect(schedule.lease_due_links, AT_ONCE - len(running)):
            running.add(asyncio.create_task(_recheck(link)))
        if not running:
            return
        done, running = await asyncio.wait(running, timeout=1, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            if error := task.exception():
                logger.error("A trace could not be stored.", exc_info=error)


async def _recheck(link: Link) -> None:
    found = await follow(urlcore.parse(link.url))
    # If we were too busy to connect, we learnt nothing. The link is due again when its lease ends.
    if found.reason != "busy":
        await query_and_disconnect(record_trace, link, found)


def record_trace(link: Link, found: fetcher.Trace) -> None:
    leased = (link.url, link.trace_due_at)
    with suppress(Link.DoesNotExist), writing_links(AUTOMATIC, "traced") as writer:
        writer.edit(link)
        if (link.url, link.trace_due_at) != leased:
            # The link was edited during the trace, or another node has taken the trace over.
            return
        trace = Trace.objects.filter(link=link).first() or Trace(link=link)
        now = timezone.now()
        addresses = [hop.url for hop in found.hops]
        arrived = found.outcome == fetcher.Outcome.ARRIVED
        status = found.hops[-1].status or 0
        # An error page may stand where a redirect stood before, so it clears nothing.
        is_whole = arrived and status < 400
        is_new = found.final_url not in trace.known_addresses
        earlier = [] if is_whole else trace.known_addresses
        trace.known_addresses = list(dict.fromkeys(earlier + addresses))[-MAX_KNOWN_ADDRESSES:]
        if arrived:
            trace.gone_since = (trace.gone_since or now) if status in GONE_STATUSES else None
            if is_whole or is_new:
                _note_final_site(link, trace, site_name(urlcore.parse(found.final_url)))
        elif found.reason == trace.reason == "dns" and trace.first_site:
            # One failed look-up may be our own resolver's fault.
            trace.gone_since = trace.gone_since or now
        trace.checked_at = now
        trace.hops = [asdict(hop) for hop in found.hops]
        trace.outcome, trace.reason, trace.title = found.outcome, found.reason, found.title
        trace.save()
        record_chain(link, trace.known_addresses)
        link.trace_due_at = now + schedule.pause_after_trace(link)


def _note_final_site(link: Link, trace: Trace, site: str) -> None:
    if trace.final_site and trace.final_site != site:
        link.site_changed_at = timezone.now()
        link.approved_at = None
        audit.record(
            AUTOMATIC, "final-site-changed", link=link, reason=f"{trace.final_site} → {site}"
        )
    trace.final_site = site
    trace.first_site = trace.first_site or site
