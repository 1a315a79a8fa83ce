"""What a visit is counted as, judged by its headers, none of which is kept."""

import re
from collections.abc import Mapping
from functools import lru_cache

import urlcore
from shortener.redirects.agents import is_automated

# A visit's source is the site that referred a person, or one of these.
AUTOMATED = "(automated)"
DIRECT = ""

_ORIGIN = re.compile(rb"https?://[^/?#]{1,300}(?![^/?#])", re.IGNORECASE)
_DOMAIN = re.compile(r"[a-z0-9._-]{1,253}")


def source_of(method: str, headers: Mapping[bytes, bytes]) -> str | None:
    """The source to count a visit under, or None for a HEAD request or a browser's prefetch.

    The names in `headers` must be in lower case.
    """
    if (
        method != "GET"
        or b"sec-purpose" in headers
        or b"purpose" in headers
        or b"x-purpose" in headers
        or b"x-moz" in headers
    ):
        return None
    if is_automated(headers.get(b"user-agent", b"")):
        return AUTOMATED
    return site_of(headers.get(b"referer", b""))


def site_of(referrer: bytes) -> str:
    origin = _ORIGIN.match(referrer)
    return _site_at(origin[0]) if origin else DIRECT


@lru_cache(maxsize=4096)
def _site_at(origin: bytes) -> str:
    try:
        url = urlcore.parse(origin.decode(errors="replace"))
    except urlcore.InvalidUrl:
        return DIRECT
    # An IP address has no site, and a private name may be that of the visitor's own computer.
    site = url.site
    return site if site and _DOMAIN.fullmatch(site) and not url.is_private else DIRECT
