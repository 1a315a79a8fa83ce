"""The WHATWG URL parser, and its reasons for failing."""

import ada_url

from urlcore.characters import well_formed
from urlcore.errors import InvalidUrl
from urlcore.url import Url


def try_parse(text: str, base: str | Url | None = None) -> Url | None:
    try:
        url = ada_url.URL(well_formed(text), None if base is None else well_formed(str(base)))
    except ValueError:
        return None
    port = url.port
    return Url(
        href=url.href,
        scheme=url.protocol[:-1],
        username=url.username,
        password=url.password,
        host=url.hostname,
        port=int(port) if port else None,
        path=url.pathname,
        query=url.search[1:],
        fragment=url.hash[1:],
        origin=url.origin,
    )


def parse(text: str, base: str | Url | None = None) -> Url:
    """Read `text` exactly as a browser does: any scheme, no policy, no repairs."""
    url = try_parse(text, base)
    if url is None:
        raise InvalidUrl("malformed", "This is not a web address.")
    return url
