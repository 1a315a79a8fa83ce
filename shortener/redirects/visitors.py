"""What a visit is counted as, judged by its headers, none of which is kept."""

import re
from collections.abc import Mapping
from functools import lru_cache

from django.conf import settings

import urlcore
from shortener.links.domains.known import known_domains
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


def comes_from_our_page(headers: Mapping[bytes, bytes]) -> bool:
    if site := headers.get(b"sec-fetch-site"):
        return site == b"same-origin"
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    origins = [*settings.CSRF_TRUSTED_ORIGINS, _own_address(headers)]
    return headers.get(b"referer", b"").startswith(tuple(f"{each}/".encode() for each in origins))


def site_to_pass_on(headers: Mapping[bytes, bytes]) -> str:
    """The request of a preview's button names us as its referrer, so its address has the site."""
    referrer = headers.get(b"referer", b"")
    is_ours = referrer.startswith(f"{_own_address(headers)}/".encode())
    return DIRECT if is_ours else site_of(referrer)


def _own_address(headers: Mapping[bytes, bytes]) -> str:
    """The address of the domain that the request came to."""
    domains = known_domains()
    domain = domains.serving(headers.get(b"host", b""))
    return domains.addresses.get(domain, settings.PLAINLINK_URL)


def button_source(method: str, headers: Mapping[bytes, bytes], passed_on: str) -> str | None:
    """`source_of` for a preview's button.

    Anyone can write `passed_on`, so it may say no more than a Referer header could.
    """
    source = source_of(method, headers)
    if source in (None, AUTOMATED):
        return source
    is_site = site_of(f"https://{passed_on}".encode(errors="replace")) == passed_on
    return passed_on if is_site else DIRECT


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
