"""Applying changed checks to the links that exist, so that old and new links are judged alike."""

import hashlib
import math
import time
from collections.abc import Collection
from functools import cache
from pathlib import Path

from django.conf import settings

import urlcore
from shortener import screening
from shortener.database.bulk import batches
from shortener.identity.actors import AUTOMATIC
from shortener.links.destinations import policy
from shortener.links.judging import dangers
from shortener.links.judging.chain_changes import judge_again
from shortener.links.judging.chains import ANY_HOST, Chain, chain_through, judge, stored_chains
from shortener.links.models import Link, Rejudging, links_by_id
from shortener.links.writing import writing_links

LINKS_AT_ONCE = 500
# A node does not start before `migrate` has ended, so a large site cannot wait for the whole pass.
SECONDS_IN_MIGRATE = 15


def rejudge_after_migrating() -> None:
    """Judge the links that a migration has marked, and begin a new pass if one is due."""
    marked = Link.objects.exclude(dangers="").filter(dangers__contains=f":{ANY_HOST}")
    for ids in batches(list(marked.values_list("pk", flat=True)), LINKS_AT_ONCE):
        _rejudge(ids)
    if not Rejudging.objects.filter(checks=_current_checks()).exists():
        rejudge_links(SECONDS_IN_MIGRATE)


def rejudge_links(seconds: float = math.inf) -> None:
    """Go through all links once after each change of the checks. The next call resumes the pass."""
    deadline = time.monotonic() + seconds
    checks = _current_checks()
    Rejudging.objects.get_or_create(pk=1)
    Rejudging.objects.exclude(checks=checks).update(checks=checks, done_up_to=0)
    under_way = Rejudging.objects.filter(checks=checks, done_up_to__isnull=False)
    while time.monotonic() < deadline and (progress := under_way.first()):
        later = Link.objects.filter(pk__gt=progress.done_up_to or 0).order_by("pk")
        links = list(
            later.select_related("trace").prefetch_related("carried_hosts")[:LINKS_AT_ONCE]
        )
        if outdated := _outdated(links):
            _rejudge(outdated)
        under_way.update(done_up_to=links[-1].pk if links else None)


def _rejudge(ids: Collection[int]) -> None:
    with writing_links(AUTOMATIC, "rejudge") as writer:
        # Read them again under their locks, since they may have been edited meanwhile.
        for link in writer.edit_all(links_by_id(ids)):
            judge_again(link)


def _outdated(links: list[Link]) -> list[int]:
    """The ids of the links about which we would store something else today. It takes no lock."""
    stored = stored_chains([link.pk for link in links])
    judged = [(link.rule_verdict, link.dangers) for link in links]
    chains = [
        Chain(chain_through(url.href for url in stored[link.pk].urls), stored[link.pk].former)
        for link in links
    ]
    judge(links, chains)
    return [
        link.pk
        for link, chain, before in zip(links, chains, judged, strict=True)
        if before != (link.rule_verdict, link.dangers)
        or set(chain.urls) != set(stored[link.pk].urls)
        or chain.carried_hosts != {row.host for row in link.carried_hosts.all()}
    ]


def _current_checks() -> str:
    return _hash_of_checks(policy().protected_sites, settings.PLAINLINK_OIDC_ISSUER)


@cache
def _hash_of_checks(protected_sites: frozenset[str], issuer: str) -> str:
    """It covers the checks' files, so that no one has to remember to raise a version number."""
    digest = hashlib.blake2b(" ".join([issuer, *sorted(protected_sites)]).encode(), digest_size=16)
    checks, rules = (Path(package.__file__ or "").parent for package in (urlcore, screening))
    files = [*checks.rglob("*.py"), *checks.glob("data/*.*"), *rules.glob("*.py")]
    for path in [*sorted(files), Path(dangers.__file__)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
