"""Finding links by what a moderator has at hand. Every branch uses an index."""

from django.db.models import Q

import urlcore
from shortener.links.destinations import address_hash
from shortener.links.lookup import slug_in, spellings
from shortener.links.slugs import fold
from shortener.moderation.places import host_key


def matching(text: str) -> Q:
    """Links with this slug or short URL, this very destination, or a host under this domain."""
    found = Q(folded_slug__in=[fold(slug) for slug in spellings(slug_in(text))])
    url = urlcore.analyze(text).url
    if url and url.host:
        if url.path in ("", "/") and not url.query:
            found |= Q(reversed_host__startswith=host_key(url))
        else:
            found |= Q(url_hash=address_hash(url.href))
    return found
