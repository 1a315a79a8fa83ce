"""Addresses of other sites that any address holds, and may or may not send the visitor to."""

from urlcore.parsing import try_parse
from urlcore.queries import query_pairs
from urlcore.url import Url
from urlcore.wrappers.unwrapping import unwrap

MAX_CARRIED = 10


def carried_addresses(url: Url) -> list[Url]:
    """A known wrapper carries nothing, because we know where it sends the visitor."""
    if "http" not in url.query or unwrap(url):
        return []
    values = (value for _name, value in query_pairs(url.query) if value.startswith("http"))
    found = (inner for inner in map(try_parse, values) if inner and inner.site != url.site)
    return list(dict.fromkeys(found))[:MAX_CARRIED]
