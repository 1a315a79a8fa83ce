"""Findings about the kind of server that an address names."""

from urlcore.findings import Finding, Level
from urlcore.host_lists import (
    SHARED_HOSTS,
    SHORTENERS,
    bare_host,
    domains_of,
    patterns_for,
    server_path,
)
from urlcore.hosts.sites import registered_domain
from urlcore.i18n import gettext as _
from urlcore.url import Url
from urlcore.wrappers import hides_address
from urlcore.wrappers.formats import WRAPPER_HOSTS

# The listed names and the domains above them, since a rule on a domain covers all that is under it.
_LISTED_DOMAINS = frozenset(
    domain
    for pattern in (*SHARED_HOSTS, *SHORTENERS, *WRAPPER_HOSTS)
    for domain in domains_of(pattern.removeprefix("*."))
)


def _shared_name(url: Url) -> str | None:
    if listed := next((each for each in patterns_for(url) if each in SHARED_HOSTS), None):
        return listed.removeprefix("*.")
    return domain if (domain := registered_domain(url.host)) != url.site else None


def is_shared_host(url: Url) -> bool:
    """Whether anyone can publish under this very host, or under the trusted name it ends in."""
    return _shared_name(url) is not None


def has_many_publishers(url: Url) -> bool:
    """Whether a rule on this host and the names under it would hit many unrelated people's links.

    True of `docs.google.com`, `t.co` and `weebly.com`, but not of one customer's name under those.
    """
    if bare_host(url) in _LISTED_DOMAINS:
        return True
    if is_shared_host(url):
        return url.site is None
    return any(each in SHORTENERS or each in WRAPPER_HOSTS for each in patterns_for(url))


def shared_host(url: Url) -> Finding | None:
    if (name := _shared_name(url)) is None:
        return None
    message = _("Anyone can publish under %(name)s, so that name does not tell who made this page.")
    return Finding("shared-host", Level.NOTE, message % {"name": name})


def shortener_host(url: Url) -> Finding | None:
    """Warn about a short link, but not about a shortener's home page, which hides no address."""
    if url.path in ("", "/") and not url.query:
        return None
    starts = tuple(path for each in patterns_for(url) for path in SHORTENERS.get(each, ()))
    if "" in starts:
        message = _("%(host)s is a link shortener, so this address hides where it ends.")
    elif (starts and server_path(url).startswith(starts)) or hides_address(url):
        message = _("This kind of link at %(host)s hides where it ends, as a short link does.")
    else:
        return None
    return Finding("shortener-host", Level.WARNING, message % {"host": bare_host(url)})


def ip_host(url: Url) -> Finding | None:
    if url.ip is None:
        return None
    message = _("It leads to the bare number %(host)s. There is no name to tell whose site it is.")
    return Finding("ip-host", Level.WARNING, message % {"host": url.host})


def unencrypted(url: Url) -> Finding | None:
    if url.scheme not in ("http", "ws", "ftp", "telnet"):
        return None
    message = _("The connection is not encrypted, so others on the way can read or change it.")
    return Finding("unencrypted", Level.NOTE, message)


def unusual_port(url: Url) -> Finding | None:
    """The parser drops a default port, so one that remains was chosen."""
    if url.port is None:
        return None
    message = _("It uses port %(port)d instead of the usual one. Some networks block that.")
    return Finding("unusual-port", Level.NOTE, message % {"port": url.port})
