"""The addresses that a link passes, and the verdict of the rules on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import urlcore
from shortener.links.bulk import listed
from shortener.links.models import Link, Stop
from shortener.moderation.places import Place, host_key
from shortener.moderation.screening import Rulebook, layers
from urlcore import Url


def way_through(addresses: Iterable[str]) -> list[Url]:
    """These addresses and those wrapped inside them, in order and once each."""
    urls = []
    for address in filter(None, addresses):
        try:
            urls += layers(urlcore.parse(address))
        except urlcore.InvalidUrl:
            # A page can redirect to something that no browser would open.
            continue
    return list(dict.fromkeys(urls))


def stops_at(link: Link, urls: Iterable[Url], *, former: bool = False) -> list[Stop]:
    return [Stop(link=link, url=url.href, host=host_key(url), former=former) for url in urls]


def judge(links: Sequence[Link], ways: Sequence[Sequence[Url]]) -> None:
    """Set each link's `rule_verdict`, without saving. The caller holds `Lock.RULES`."""
    places = [[Place.of(url) for url in way] for way in ways]
    book = Rulebook(place for way in places for place in way)
    for link, way in zip(links, places, strict=True):
        link.rule_verdict = book.verdict(way)


def stored_ways(ids: Collection[int]) -> dict[int, list[Url]]:
    """Every address that rules apply to, for each of these links."""
    ways: dict[int, list[Url]] = defaultdict(list)
    destinations = Link.objects.filter(pk__in=listed(ids)).exclude(url="").values_list("pk", "url")
    stops = Stop.objects.filter(link__in=listed(ids)).order_by("pk").values_list("link", "url")
    for pk, address in [*destinations, *stops]:
        ways[pk].append(urlcore.parse(address))
    return ways
