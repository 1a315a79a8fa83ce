"""Applying changed checks to the links that exist.

A link may be in print, so an upgrade or a new setting must not change what it does. What the
checks newly find in it is *excused*: it puts the link in the moderators' queue, and no more.
"""

import hashlib
from collections.abc import Collection
from functools import cache
from pathlib import Path

from django.db.models import Prefetch
from django.utils import timezone

import urlcore
from shortener.identity.actors import AUTOMATIC
from shortener.links import audit
from shortener.links.chains import chain_through, stop_rows, stored_chains
from shortener.links.destinations import dangers_in, other_site, policy
from shortener.links.models import Link, Rejudging, Stop, Trace
from shortener.links.writing import writing_links
from shortener.screening.address_keys import AddressKey
from shortener.screening.rulebook import Rulebook
from urlcore import Url

LINKS_AT_ONCE = 500


def rejudge_links() -> None:
    """Go through all links once after each change of the checks. A restart resumes the pass."""
    checks = _hash_of_checks(policy().protected_sites)
    Rejudging.objects.get_or_create(pk=1)
    Rejudging.objects.exclude(checks=checks).update(checks=checks, done_up_to=0)
    under_way = Rejudging.objects.filter(checks=checks, done_up_to__isnull=False)
    while progress := under_way.first():
        later = Link.objects.filter(pk__gt=progress.done_up_to or 0).order_by("pk")
        traces = Prefetch("trace", Trace.objects.only("known_addresses", "browser"))
        links = list(later.prefetch_related("stops", traces)[:LINKS_AT_ONCE])
        for link in links:
            if link.url and not link.deleted_at and any(_news_in(link, link.known_hops)):
                _rejudge(link)
        under_way.update(done_up_to=links[-1].pk if links else None)


def excuse_news(link: Link, hops: Collection[str]) -> None:
    """Flag a link that is being edited for whatever today's checks newly find in its chain."""
    news, unseen = _news_in(link, hops)
    if unseen:
        known = [AddressKey.of(url) for url in stored_chains([link.pk])[link.pk]]
        added = [AddressKey.of(url) for url in unseen]
        book = Rulebook(known + added)
        # Only the rules and feeds that apply now are excused, so later ones reach these addresses.
        # One that already applies to the link stays in force.
        news |= _marks(book, added) - _marks(book, known) - set(link.excused.split())
        Stop.objects.bulk_create(stop_rows(link, unseen))
    if news:
        link.excused = " ".join([*link.excused.split(), *sorted(news)])
        link.flagged_at = link.revised_at = timezone.now()
        audit.record(AUTOMATIC, "flag", link=link, reason=" ".join(sorted(news)))


def _marks(book: Rulebook, addresses: list[AddressKey]) -> set[str]:
    return {hit.mark(address) for address in addresses for hit in book.hits([address])}


def _rejudge(link: Link) -> None:
    with writing_links(AUTOMATIC, "rejudge") as writer:
        # Read it again under its lock, since it may have been edited or released meanwhile.
        for locked in writer.edit_all(Link.objects.filter(pk=link.pk)):
            hops = locked.known_hops
            excuse_news(locked, hops)
            for end in chain_through([locked.url, *hops][-1:])[-1:]:
                locked.final_site = other_site(locked, end)


def _news_in(link: Link, hops: Collection[str]) -> tuple[set[str], list[Url]]:
    """The dangers and the addresses in a link's chain that its row does not account for yet."""
    addresses = [link.url, *hops]
    accounted_for = {*link.dangers.split(), *link.excused.split()}
    stored = {link.url, *(stop.url for stop in link.stops.all())}
    unseen = [url for url in chain_through(addresses) if url.href not in stored]
    return set(dangers_in(addresses).split()) - accounted_for, unseen


@cache
def _hash_of_checks(protected_sites: frozenset[str]) -> str:
    """It covers urlcore's files, so that no one has to remember to raise a version number."""
    digest = hashlib.blake2b(" ".join(sorted(protected_sites)).encode(), digest_size=16)
    folder = Path(urlcore.__file__).parent
    for path in sorted([*folder.rglob("*.py"), *folder.glob("data/*.*")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()
