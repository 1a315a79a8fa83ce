"""What a new destination or a new trace means for a link that is being edited."""

from copy import copy

from django.utils import timezone

from shortener.identity.actors import AUTOMATIC
from shortener.links import audit
from shortener.links.chains import chain_through, hold_carriers, judge, stop_rows, stored_chains
from shortener.links.destinations import (
    dangers_in,
    other_site,
    point_at,
    site_name,
)
from shortener.links.models import TRACE_RULES, Link, ReviewReason, Stop, Trace
from shortener.screening.models import Verdict
from urlcore import Url


def move_link(link: Link, url: Url, typed: str) -> None:
    """Give a link another destination, without letting it escape what is known against it."""
    before = copy(link)
    point_at(link, url, typed)
    # Today's checks apply in full to a destination that is chosen today.
    link.excused, link.flagged_at, link.trace_rules = "", None, TRACE_RULES
    if link.review_reason in (ReviewReason.REPAIR, ReviewReason.CARRIED):
        link.review_reason = ""
    hold_carriers([link])
    if link.rule_verdict == Verdict.BLOCK and not link.stops.filter(former=True).exists():
        Stop.objects.bulk_create(stop_rows(link, stored_chains([link.pk])[link.pk], former=True))
    chain = chain_through([link.url])
    sites_before = {site_name(each) for each in chain_through([before.url])}
    stays = any(site_name(each) in sites_before for each in chain)
    traced = _keep_traced(link, before) if stays else []
    # A suspect link that stays on its site keeps its trace. That explains the warning, and a
    # later trace that breaks off cannot clear it.
    if not (stays and is_suspect(before)):
        Trace.objects.filter(link=link).delete()
    _store_chain(link, list(dict.fromkeys(chain + traced)))


def record_chain(link: Link, addresses: list[str]) -> None:
    """Judge a link anew by the addresses that a trace passed."""
    excused = link.excused.split()
    found = dangers_in([link.url, *addresses]).split()
    dangers = " ".join(danger for danger in found if danger not in excused)
    if not set(dangers.split()) <= set(link.dangers.split()):
        link.approved_at = None
        link.revised_at = timezone.now()
        audit.record(AUTOMATIC, "found-danger", link=link, reason=dangers)
    link.dangers = dangers

    chain = chain_through([link.url, *addresses])
    verdict, final_site = link.rule_verdict, link.final_site
    _store_chain(link, chain)
    if ends := chain_through([link.url, *addresses][-1:]):
        link.final_site = other_site(link, ends[-1])
    if (link.rule_verdict, link.final_site) != (verdict, final_site):
        link.revised_at = timezone.now()
    if link.rule_verdict != verdict:
        if link.rule_verdict == Verdict.REVIEW:
            link.approved_at = None
        reason = f"After a trace, rules and feeds say: {link.rule_verdict or 'nothing'}."
        audit.record(AUTOMATIC, "apply-rules", link=link, reason=reason)


def judge_again(link: Link) -> None:
    """Apply today's checks, rules and feeds to a link, and keep what was found earlier."""
    known = set(link.dangers.split())
    found = set(dangers_in([link.url, *link.known_hops]).split()) if link.url else set()
    if news := found - known - set(link.excused.split()):
        link.dangers = " ".join(sorted(known | news))
        link.approved_at, link.revised_at = None, timezone.now()
    stops = link.stops.filter(former=False).order_by("pk").values_list("url", flat=True)
    _store_chain(link, chain_through([link.url, *stops]))
    hold_carriers([link])


def _keep_traced(link: Link, before: Link) -> list[Url]:
    """Keep what earlier traces found, and return their hops: the site may still lead there."""
    trace = Trace.objects.filter(link=link).first()
    hops = trace.all_addresses[1:] if trace else []
    stored = chain_through(link.stops.filter(former=False).values_list("url", flat=True))
    wrapped = chain_through([before.url])
    traced = [url for url in stored if url not in wrapped] + chain_through(hops)
    dangers = set(before.dangers.split()) - set(dangers_in([before.url]).split())
    link.dangers = " ".join(sorted(dangers.union(dangers_in([link.url, *hops]).split())))
    link.site_changed_at = before.site_changed_at
    if traced and before.final_site != link.site:
        link.final_site = link.final_site or before.final_site
    return traced


def is_suspect(link: Link) -> bool:
    found = link.dangers or link.excused or link.rule_verdict
    return bool(found or link.warned_at or link.site_changed_at)


def _store_chain(link: Link, chain: list[Url]) -> None:
    link.stops.filter(former=False).delete()
    former = chain_through(link.stops.values_list("url", flat=True))
    Stop.objects.bulk_create(stop_rows(link, chain[1:]))
    judge([link], [chain + former])
    if not link.blocked_at and link.rule_verdict != Verdict.BLOCK:
        # No block is left, so an appeal against one is settled.
        link.appealed_at = None
