"""Each check is a pure function from an address to a finding, or None.

A new one touches one file: declare its `FindingKind` above it, and add it to that file's `CHECKS`.
"""

from collections.abc import Iterator

from urlcore.checks import (
    brands,
    connection,
    content,
    disguises,
    hosts,
    names,
    protected,
    shorteners,
    subdomains,
)
from urlcore.findings import Finding
from urlcore.policy import Policy
from urlcore.url import Url

# Findings of the same level are shown in this order.
ADDRESS_CHECKS = (
    *hosts.CHECKS,
    *names.CHECKS,
    *connection.CHECKS,
    *content.CHECKS,
    *shorteners.CHECKS,
)
# These checks take the text as it was typed, because parsing removes what they look for.
SPELLING_CHECKS = disguises.CHECKS
# These hosts spell out the name of the site that they copy, which is judged as the wrapped address.
# `shows_copy` will not do here: it reads the path, and dangers are cached by origin.
_COPY_HOSTS = (".translate.goog", ".cdn.ampproject.org")


def address_findings(url: Url, policy: Policy) -> Iterator[Finding]:
    """What the checks find in this very address, leaving aside any address inside it."""
    others = (check(url) for check in ADDRESS_CHECKS)
    return filter(None, (*_imitations(url, policy), *others))


def _imitations(url: Url, policy: Policy) -> Iterator[Finding | None]:
    """The findings about whose site this seems to be. They depend on the host alone."""
    if protected.is_protected(url, policy) or url.host.endswith(_COPY_HOSTS):
        return
    yield protected.protected_imitation(url, policy)
    yield (lookalike := names.lookalike_host(url))
    # The checks on brands would only say the same again.
    yield subdomains.misleading_subdomain(url) or (
        None if lookalike else brands.imitated_brand(url)
    )
