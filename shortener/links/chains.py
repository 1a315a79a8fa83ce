"""A link's chain, which is every address that it passes, and what the rules say about it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import urlcore
from shortener.core.bulk import any_of
from shortener.links.models import Link, ReviewReason, Stop
from shortener.screening.address_keys import AddressKey, host_key
from shortener.screening.rulebook import Rulebook, carries_blocked, with_wrapped
from urlcore import Url


def chain_through(addresses: Iterable[str]) -> list[Url]:
    """These addresses and those wrapped inside them, in order and once each."""
    urls = []
    for address in filter(None, addresses):
        try:
            urls += with_wrapped(urlcore.parse(address))
        except urlcore.InvalidUrl:
            # A page can redirect to something that no browser would open.
            continue
    return list(dict.fromkeys(urls))


def stop_rows(link: Link, urls: Iterable[Url], *, former: bool = False) -> list[Stop]:
    return [Stop(link=link, url=url.href, host=host_key(url), former=former) for url in urls]


def screen_links(links: Sequence[Link]) -> list[list[Url]]:
    """Apply rules and feeds to new links, without saving. Returns their chains."""
    chains = [chain_through([link.url]) for link in links]
    judge(links, chains)
    hold_carriers(links)
    return chains


def judge(links: Sequence[Link], chains: Sequence[Sequence[Url]]) -> None:
    """Set each link's `rule_verdict`, without saving."""
    addresses = [[AddressKey.of(url) for url in chain] for chain in chains]
    book = Rulebook(address for chain in addresses for address in chain)
    for link, chain in zip(links, addresses, strict=True):
        link.rule_verdict = book.verdict(chain, link.excused.split())


def hold_carriers(links: Sequence[Link]) -> None:
    """Hold new or edited links that carry a blocked address for review, without saving.

    They are not refused, because an archived copy or a report about a bad site carries one too.
    """
    unheld = [link for link in links if link.url and not (link.review_reason or link.approved_at)]
    carrying = carries_blocked([urlcore.parse(link.url) for link in unheld])
    for link in compress(unheld, carrying):
        link.review_reason = ReviewReason.CARRIED


def stored_chains(ids: Collection[int]) -> dict[int, list[Url]]:
    """Every address that rules apply to, for each of these links."""
    chains: dict[int, list[Url]] = defaultdict(list)
    destinations = Link.objects.filter(pk__in=any_of(ids)).exclude(url="").values_list("pk", "url")
    stops = Stop.objects.filter(link__in=any_of(ids)).order_by("pk").values_list("link", "url")
    for pk, address in [*destinations, *stops]:
        chains[pk].append(urlcore.parse(address))
    return chains
