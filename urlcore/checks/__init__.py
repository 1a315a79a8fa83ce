"""Each check is a pure function from an address to a finding, or None."""

from collections.abc import Iterator

from urlcore.checks import content, disguises, hosts, names, subdomains
from urlcore.findings import Finding
from urlcore.policy import Policy
from urlcore.url import Url

ADDRESS_CHECKS = (
    names.lookalike_host,
    subdomains.misleading_subdomain,
    hosts.ip_host,
    names.not_idna2008,
    names.outside_registry_rules,
    content.executable_download,
    hosts.shortener_host,
    hosts.shared_host,
    names.international_host,
    names.idna_deviation,
    hosts.unencrypted,
    hosts.unusual_port,
    content.double_encoding,
    content.has_tracking,
)
# These checks take the text as it was typed, because parsing removes what they look for.
SPELLING_CHECKS = (disguises.obfuscated_host, disguises.invisible_character)


def address_findings(url: Url, policy: Policy) -> Iterator[Finding]:
    """What the checks find in this very address, leaving aside any address inside it."""
    return filter(None, (check(url) for check in ADDRESS_CHECKS))
