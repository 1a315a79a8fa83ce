"""Findings about the kind of server that an address names."""

from urlcore.findings import Finding, FindingKind, Level
from urlcore.host_lists import (
    SHARED_HOSTS,
    SHORTENERS,
    bare_host,
    domains_of,
    patterns_for,
)
from urlcore.hosts.sites import registered_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url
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


SHARED_HOST = FindingKind(
    "shared-host", Level.NOTE, gettext_noop("Anyone can publish on this host.")
)


def shared_host(url: Url) -> Finding | None:
    if (name := _shared_name(url)) is None:
        return None
    message = _("Anyone can publish under %(name)s, so that name does not tell who made this page.")
    return SHARED_HOST.finding(message % {"name": name})


IP_HOST = FindingKind(
    "ip-host", Level.WARNING, gettext_noop("It has an IP address instead of a name.")
)


def ip_host(url: Url) -> Finding | None:
    if url.ip is None:
        return None
    message = _("It leads to the bare number %(host)s. There is no name to tell whose site it is.")
    return IP_HOST.finding(message % {"host": url.host})


CHECKS = (ip_host, shared_host)
