"""What a new destination, a new trace or newer checks mean for a link that is being edited."""

from copy import copy

from django.utils import timezone

from shortener.identity.actors import AUTOMATIC
from shortener.links import audit
from shortener.links.destinations import other_site, point_at, site_name
from shortener.links.judging.chains import (
    Chain,
    chain_through,
    hold_carriers,
    insert_chains,
    judge,
    stop_rows,
    stored_chains,
)
from shortener.links.models import EarlierHop, Link, Postponement, ReviewReason, Stop
from shortener.screening.models import Verdict
from urlcore import Url


def move_link(link: Link, url: Url, typed: str) -> None:
    """Give a link another destination, without letting it escape what is known against it."""
    before, old = copy(link), stored_chains([link.pk])[link.pk]
    traced = traced_hops(link)
    point_at(link, url, typed)
    if link.postponement and is_suspect(before):
        link.postponement = Postponement.ENDED
    if before.url:
        link.destination_changed_at = timezone.now()
    if link.review_reason in (ReviewReason.REPAIR, ReviewReason.CARRIED):
        link.review_reason = ""
    if link.rule_verdict == Verdict.BLOCK and not old.former:
        Stop.objects.bulk_create(stop_rows(link, old.urls, former=True))
    chain = chain_through([link.url])
    sites = {site_name(each) for each in chain}
    sites_before = {site_name(each) for each in chain_through([before.url])}
    stays = not sites.isdisjoint(sites_before)
    if stays:
        # The site may still lead where earlier traces went.
        chain += traced
        _keep_traced(link, before, old, has_hops=bool(traced))
    elif is_suspect(before):
        EarlierHop.objects.bulk_create(
            EarlierHop(link=link, site=site, url=hop.href)
            for site in sites_before
            for hop in traced
        )
    returning = link.earlier_hops.filter(site__in=sites)
    chain += chain_through(returning.order_by("pk").values_list("url", flat=True))
    returning.delete()
    # A suspect link that stays on its site keeps its trace, which explains the warning.
    if not (stays and is_suspect(before)) and hasattr(link, "trace"):
        link.trace.delete()
        link.refresh_from_db(fields=["trace"])
    _store_chain(link, chain)
    hold_carriers([link])


def traced_hops(link: Link) -> list[Url]:
    """The addresses in a link's chain that traces found, of this destination or an earlier one."""
    stops = link.stops.filter(former=False).order_by("pk").values_list("url", flat=True)
    wrapped = chain_through([link.url])
    kept = [url for url in chain_through(stops) if url not in wrapped]
    return list(dict.fromkeys(kept + chain_through(link.known_hops)))


def record_chain(link: Link, addresses: list[str]) -> None:
    """Judge a link anew by the addresses that a trace passed."""
    before = copy(link)
    chain = _store_chain(link, chain_through([link.url, *addresses]))
    if ends := chain_through([link.url, *addresses][-1:]):
        link.final_site = other_site(link, ends[-1])
    if (link.rule_verdict, link.final_site) != (before.rule_verdict, before.final_site):
        link.revised_at = timezone.now()
    has_news = _record_news(link, before)
    if has_news or link.rule_verdict == Verdict.REVIEW != before.rule_verdict:
        # The link no longer does what the moderator approved.
        link.approved_at = None
        judge([link], [chain])


def judge_again(link: Link) -> None:
    """Apply today's checks, rules and feeds to all that is known about a link."""
    before = copy(link)
    known = stored_chains([link.pk])[link.pk].urls
    chain = _store_chain(link, chain_through([link.url]) + traced_hops(link))
    if not set(chain.urls) <= set(known):
        # We have learnt to read a wrapper, so the link may end further on than we knew.
        ends = chain_through([link.url, *link.known_hops][-1:])
        link.final_site = other_site(link, ends[-1]) if ends else link.final_site
        link.revised_at = timezone.now()
    _record_news(link, before)


def is_suspect(link: Link) -> bool:
    return bool(link.dangers or link.rule_verdict or link.warned_at or link.site_changed_at)


def _record_news(link: Link, before: Link) -> bool:
    """Put what judging has changed in the audit trail. Returns whether it found a new danger."""
    if news := set(link.dangers.split()) - set(before.dangers.split()):
        link.revised_at = timezone.now()
        audit.record(AUTOMATIC, "found-danger", link=link, reason=" ".join(sorted(news)))
    if link.rule_verdict != before.rule_verdict:
        link.revised_at = timezone.now()
        reason = f"After a check, rules and feeds say: {link.rule_verdict or 'nothing'}."
        audit.record(AUTOMATIC, "apply-rules", link=link, reason=reason)
    return bool(news)


def _keep_traced(link: Link, before: Link, old: Chain, *, has_hops: bool) -> None:
    # Judging finds the dangers of known addresses again. The others came with an import.
    known = {name for url in old.urls for name in (url.host, url.site)}
    imported = [each for each in before.dangers.split() if each.partition(":")[2] not in known]
    link.dangers = " ".join(imported)
    link.site_changed_at = before.site_changed_at
    if has_hops and before.final_site != link.site:
        link.final_site = link.final_site or before.final_site


def _store_chain(link: Link, urls: list[Url]) -> Chain:
    link.stops.filter(former=False).delete()
    link.carried_hosts.all().delete()
    former = chain_through(link.stops.values_list("url", flat=True))
    chain = Chain(list(dict.fromkeys(urls)), former)
    insert_chains([(link, chain)])
    judge([link], [chain])
    if not link.blocked_at and link.rule_verdict != Verdict.BLOCK:
        # No block is left, so an appeal against one is settled.
        link.appealed_at = None
    return chain
