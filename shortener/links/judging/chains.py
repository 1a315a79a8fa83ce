"""A link's chain, which is every address that it passes, and what checks and rules say about it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import urlcore
from shortener.database.bulk import any_of, insert_all
from shortener.links.destinations import policy
from shortener.links.judging import dangers
from shortener.links.models import CarriedHost, Link, ReviewReason, Stop
from shortener.screening.address_keys import AddressKey, host_key
from shortener.screening.rulebook import Rulebook, carried_by, with_wrapped
from urlcore import Url

ReadRules = Callable[[Iterable[AddressKey]], Rulebook]
# A migration writes this in place of a danger's host, so that `migrate` judges the link before it
# ends. That one time, the link's approval covers every finding of the kind.
ANY_HOST = "?"
# All that `judge` reads of a link.
JUDGED_FIELDS = (
    *("rule_verdict", "dangers", "new_dangers", "approved_at"),
    *("made_anonymously", "owner", "group", "destination_changed_at"),
    *("trace__hops", "trace__download", "trace__earlier_downloads", "trace__browser"),
    *("trace__page", "trace__earlier_pages"),
)


@dataclass
class Chain:
    # The destination comes first.
    urls: list[Url] = field(default_factory=list)
    # See `Stop.former`.
    former: list[Url] = field(default_factory=list)

    @cached_property
    def keys(self) -> list[AddressKey]:
        """Every address at which a rule or feed stops the link."""
        return [AddressKey.of(url) for url in self.urls + self.former]

    @cached_property
    def carried(self) -> list[Url]:
        return carried_by(self.urls)

    @property
    def carried_hosts(self) -> set[str]:
        return {host_key(url) for url in self.carried}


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


def stored_chains(ids: Collection[int]) -> dict[int, Chain]:
    chains: dict[int, Chain] = defaultdict(Chain)
    for pk, address in Link.objects.filter(pk__in=any_of(ids)).values_list("pk", "url"):
        chains[pk].urls += [urlcore.parse(address)] if address else []
    stops = Stop.objects.filter(link__in=any_of(ids)).order_by("pk")
    for pk, address, is_former in stops.values_list("link", "url", "former"):
        (chains[pk].former if is_former else chains[pk].urls).append(urlcore.parse(address))
    return chains


def stop_rows(link: Link, urls: Iterable[Url], *, former: bool = False) -> list[Stop]:
    return [Stop(link=link, url=url.href, host=host_key(url), former=former) for url in urls]


def insert_chains(chains: Sequence[tuple[Link, Chain]]) -> None:
    """Store what later rules and feeds need in order to find these links."""
    insert_all([stop for link, chain in chains for stop in stop_rows(link, chain.urls[1:])])
    insert_all(
        [
            CarriedHost(link=link, host=host)
            for link, chain in chains
            for host in chain.carried_hosts
        ]
    )


def screen_links(links: Sequence[Link]) -> list[Chain]:
    """Judge new links, without saving. Returns their chains."""
    chains = [Chain(chain_through([link.url])) for link in links]
    judge(links, chains)
    hold_carriers(links)
    return chains


def judge(links: Sequence[Link], chains: Sequence[Chain], read_rules: ReadRules = Rulebook) -> None:
    """Set each link's `rule_verdict`, `dangers` and `new_dangers`, without saving.

    Old and new links are judged alike, whether the link, a rule or the checks have changed.
    """
    carried = (AddressKey.of(url) for chain in chains for url in chain.carried)
    # After an edit, a page that a trace came to may no longer be in the chain.
    pages = (AddressKey.of(url) for link in links for url, _facts in link.known_pages)
    book = read_rules([*(key for chain in chains for key in chain.keys), *carried, *pages])
    checks = policy()
    for link, chain in zip(links, chains, strict=True):
        link.rule_verdict = book.verdict(chain.keys)
        approved = set(link.dangers.split()) - link.unapproved_dangers
        found = dangers.dangers_in(chain.urls, checks) | _traced_elsewhere(link, chain)
        found |= dangers.blocked_among(chain.carried, book.blocks)
        doubts = list(dangers.imitations_in(chain.urls, checks))
        doubts += dangers.copies_among(link.known_pages, checks)
        if link.has_anonymous_destination:
            doubts += dangers.programs_in(chain.urls, link.known_downloads)
        approved = _covered([*found, *(danger for danger, _url in doubts)], approved)
        # An approved finding stays on record under an allow rule, so that the approval still
        # covers it if the rule is removed.
        found |= {danger for danger, url in doubts if danger in approved or not book.allows(url)}
        link.dangers = " ".join(sorted(found))
        link.new_dangers = " ".join(sorted(found - approved)) if link.approved_at else ""


def _covered(found: Iterable[str], approved: set[str]) -> set[str]:
    return {each for each in found if {each, f"{each.partition(':')[0]}:{ANY_HOST}"} & approved}


def _traced_elsewhere(link: Link, chain: Chain) -> set[str]:
    """Dangers that came with an import, and that only our own first trace can confirm or clear."""
    if not link.dangers or hasattr(link, "trace"):
        return set()
    known = {name for url in chain.urls for name in (url.host, url.site)}
    return {
        f"{code}:{host}"
        for code, _colon, host in (danger.partition(":") for danger in link.dangers.split())
        if host != ANY_HOST and code != dangers.CARRIES_BLOCKED
        if code in (dangers.PROGRAM_IN_TRACE, dangers.IMITATED_PAGE) or host not in known
    }


def hold_carriers(links: Sequence[Link]) -> None:
    """Hold new or edited links that carry a blocked address for review. Call after `judge`.

    They are not refused, because an archived copy or a report about a bad site carries one too.
    """
    for link in links:
        if dangers.CARRIES_BLOCKED in link.dangers and not (link.review_reason or link.approved_at):
            link.review_reason = ReviewReason.CARRIED
