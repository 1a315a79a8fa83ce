"""Finding links by what a moderator has at hand. Every branch uses an index."""

from typing import Any

from django.db.models import Q

import urlcore
from shortener.identity.models import User
from shortener.links.destinations import address_hash
from shortener.links.lookup import slug_in, spellings
from shortener.links.models import Link, Stop
from shortener.links.slugs import fold
from shortener.screening.address_keys import host_key


def matching(text: str) -> Q:
    """Links with this slug, short URL, owner or destination, or that pass this domain."""
    links = Link.objects.values("pk")
    slugs = [fold(slug) for slug in spellings(slug_in(text))]
    # Look the account up first. With a join, the planner expects it to own a large share of
    # all links, and ignores the index.
    owners = User.objects.filter(username=text.strip())
    branches: list[Any] = [links.filter(owner=owner) for owner in owners]
    url = urlcore.analyze(text).url
    if url and url.host:
        stops = Stop.objects.filter(host__startswith=host_key(url)).values("link")
        if url.path in ("", "/") and not url.query:
            branches += [links.filter(reversed_host__startswith=host_key(url)), stops]
        else:
            branches += [links.filter(url_hash=address_hash(url.href)), stops.filter(url=url.href)]
    # As one condition with OR, the planner would read the table from its newest row on.
    return Q(pk__in=links.filter(folded_slug__in=slugs).union(*branches, all=True))
