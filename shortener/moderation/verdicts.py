"""Bringing `Link.rule_verdict` up to date after rules or feeds have changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from django.db.models import Case, F, OuterRef, Q, Subquery, When

from shortener.core.bulk import any_of, batches
from shortener.links.chains import chain_through, stop_rows, stored_chains
from shortener.links.models import AuditEntry, Link, Stop, links_by_id
from shortener.links.writing import LinkWriter
from shortener.screening.address_keys import AddressKey
from shortener.screening.models import Verdict
from shortener.screening.rulebook import Rulebook

LINKS_AT_ONCE = 20_000
HOSTS_AT_ONCE = 250


def links_under(hosts: Collection[str]) -> list[int]:
    """The ids of the links that pass one of these domains or networks, given as host keys."""
    ids: set[int] = set()
    for some in batches(sorted(hosts), HOSTS_AT_ONCE):
        destinations = Q(*(("reversed_host__startswith", key) for key in some), _connector=Q.OR)
        stops = Q(*(("host__startswith", key) for key in some), _connector=Q.OR)
        ids.update(Link.objects.filter(destinations).values_list("pk", flat=True))
        ids.update(Stop.objects.filter(stops).values_list("link", flat=True))
    return sorted(ids)


def stored_keys(ids: Collection[int]) -> dict[int, list[AddressKey]]:
    return {pk: [AddressKey.of(url) for url in chain] for pk, chain in stored_chains(ids).items()}


def changed_verdicts(
    ids: Sequence[int], rulebook: Callable[[Iterable[AddressKey]], Rulebook] = Rulebook
) -> dict[int, str]:
    """The right verdict for each of these links that has another one stored.

    A forecast passes a `rulebook` that also holds what is not saved yet.
    """
    changed = {}
    for some in batches(ids, LINKS_AT_ONCE):
        chains = stored_keys(some)
        book = rulebook(address for chain in chains.values() for address in chain)
        for pk, old, excused in links_by_id(some).values_list("pk", "rule_verdict", "excused"):
            if (new := book.verdict(chains.get(pk, ()), excused.split())) != old:
                changed[pk] = new
    return changed


def noticeable(verdicts: dict[int, str]) -> dict[int, str]:
    """The changes that visitors will notice. An approved link goes on working under review."""
    approved = Link.objects.filter(pk__in=any_of(verdicts), approved_at__isnull=False)
    changes = dict(verdicts)
    for pk, old in approved.values_list("pk", "rule_verdict"):
        if old == Verdict.BLOCK:
            changes[pk] = ""
        elif changes[pk] != Verdict.BLOCK:
            del changes[pk]
    return changes


def former_addresses(ids: Collection[int]) -> list[tuple[int, str]]:
    """The earlier addresses that unblocking will drop, kept so that undo can restore them."""
    stops = Stop.objects.filter(link__in=any_of(ids), former=True)
    return list(stops.order_by("pk").values_list("link", "url"))


def restore_former(addresses: Iterable[tuple[int, str]]) -> list[int]:
    """Give links back those earlier addresses that are blocked now. Returns the links' ids."""
    stops = [(pk, url) for pk, address in addresses for url in chain_through([address])[:1]]
    book = Rulebook(AddressKey.of(url) for _pk, url in stops)
    chains = defaultdict(list)
    for pk, url in stops:
        if book.verdict([AddressKey.of(url)]) == Verdict.BLOCK:
            chains[pk].append(url)
    links = Link.objects.filter(pk__in=any_of(chains)).only("pk").order_by("pk")
    Stop.objects.bulk_create(
        stop for link in links for stop in stop_rows(link, chains[link.pk], former=True)
    )
    return [link.pk for link in links]


def store_verdicts(
    writer: LinkWriter, verdicts: dict[int, str], undoes: AuditEntry | None = None
) -> None:
    """The writer must be writing alone, or a link stored meanwhile could miss the new rules.

    An appeal ends with the block that it is about, and comes back if that end is undone.
    """
    by_verdict = defaultdict(list)
    for pk, verdict in verdicts.items():
        by_verdict[verdict].append(pk)
    for verdict, ids in by_verdict.items():
        earlier = None
        if undoes and verdict == Verdict.BLOCK:
            earlier = Subquery(undoes.effects.filter(link=OuterRef("pk")).values("appealed_at"))
        appeal = Case(When(blocked_at__isnull=False, then=F("appealed_at")), default=earlier)
        writer.update(links_by_id(ids), rule_verdict=verdict, appealed_at=appeal)
        if verdict != Verdict.BLOCK:
            Stop.objects.filter(link__in=any_of(ids), former=True).delete()
