"""The domains as this process knows them. Nearly every request asks, so they are kept in memory."""

import math
import time
from collections.abc import Iterable
from functools import lru_cache

from django.conf import settings
from django.utils.translation import gettext as _

import urlcore
from shortener.core.refusals import Refusal
from shortener.links.domains.models import MAIN, Domain
from shortener.web.addresses import own_path, path_under

FRESH_SECONDS = 0.5
# No host name with its scheme and port is longer.
MAX_HOST_LENGTH = 300


class Domains:
    def __init__(self, addresses: Iterable[tuple[str, str]] = ()) -> None:
        # For each host, what its short links start with.
        self.addresses = dict(addresses)

    def serving(self, host_header: bytes) -> str:
        """The domain whose links a request gets. Aliases and unknown hosts get the main one's."""
        host = _host_in_header(host_header[:MAX_HOST_LENGTH])
        return host if host in self.addresses else MAIN

    def locate(self, url: urlcore.Url) -> tuple[str, str] | None:
        """The domain and the decoded path of one of our addresses; None if it leads elsewhere."""
        host = url.host.rstrip(".")
        if host in self.addresses and (path := path_under(url, [self.addresses[host]])) is not None:
            return host, path
        return None if (path := own_path(url)) is None else (MAIN, path)


_domains = Domains()
_fresh_until = 0.0


def known_domains() -> Domains:
    if time.monotonic() >= _fresh_until:
        remember(Domain.objects.order_by().values_list("host", "address"), FRESH_SECONDS)
    return _domains


def remember(addresses: Iterable[tuple[str, str]], seconds: float = math.inf) -> None:
    """A worker learns of changes from the change log, so what it remembers does not expire."""
    global _domains, _fresh_until
    _domains, _fresh_until = Domains(addresses), time.monotonic() + seconds


def note_change() -> None:
    """Make this process read the domains again, unless it follows the change log."""
    global _fresh_until
    if _fresh_until != math.inf:
        _fresh_until = 0.0


def address_of(domain: str) -> str:
    """What the short links of a domain start with."""
    if domain == MAIN:
        return str(settings.PLAINLINK_URL)
    # The domain may have been added a moment ago.
    return known_domains().addresses.get(domain) or Domain.objects.get(host=domain).address


def host_of(domain: str) -> str:
    return domain or host_in(settings.PLAINLINK_URL)


def readable_host(domain: str) -> str:
    return urlcore.parse(f"https://{host_of(domain)}/").display_host


def main_hosts() -> list[str]:
    """The main domain's host, and those of its aliases."""
    return [host_in(address) for address in (settings.PLAINLINK_URL, *settings.PLAINLINK_ALIASES)]


def domain_named(text: str) -> str:
    """The domain with this host or address. An empty text means the main domain."""
    if not text.strip():
        return MAIN
    host = host_in(text.strip()[:MAX_HOST_LENGTH])
    if host in main_hosts():
        return MAIN
    if host in known_domains().addresses or (host and Domain.objects.filter(host=host).exists()):
        return host
    raise unknown_domain(text.strip())


def unknown_domain(text: str) -> Refusal:
    message = _("“%(domain)s” is not one of this service's short domains.")
    shown = urlcore.visible(text[:MAX_HOST_LENGTH])
    return Refusal("unknown-domain", message % {"domain": shown}, field="domain")


@lru_cache(maxsize=2048)
def host_in(text: str) -> str:
    """The host of an address or of `host:port`, spelled as we store it. Empty if there is none."""
    try:
        return urlcore.parse(text if "://" in text else f"http://{text}").host.rstrip(".")
    except urlcore.InvalidUrl:
        return ""


@lru_cache(maxsize=2048)
def _host_in_header(header: bytes) -> str:
    return host_in(header.decode(errors="replace"))
