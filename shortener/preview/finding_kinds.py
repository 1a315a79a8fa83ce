"""Findings for a link with a password. Their usual messages quote parts of the address."""

from collections.abc import Iterable
from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from urlcore import Finding

KINDS = {
    "lookalike-host": _("The site’s name looks like another name."),
    "protected-lookalike": _("The site’s name imitates a protected site."),
    "protected-name": _("It uses the name of a protected site on another site."),
    "imitated-brand": _("The site’s name borrows that of a brand."),
    "obfuscated-host": _("The host is written in a disguised way."),
    "ip-host": _("It has an IP address instead of a name."),
    "misleading-subdomain": _("A subdomain reads like another site."),
    "not-idna2008": _("The host has characters that the rules for names forbid."),
    "outside-registry-rules": _("The host has letters that its registry does not issue."),
    "invisible-character": _("The address has an invisible character."),
    "wrapped-link": _("The address passes visitors on to another inside it."),
    "broken-wrapper": _("The address holds another that is damaged."),
    "shortener-host": _("It passes through another link shortener."),
    "executable-download": _("It leads to a file that can run as a program."),
    "carried-address": _("The address holds that of another site."),
    "shared-host": _("Anyone can publish on this host."),
    "international-host": _("The host has letters beyond a to z."),
    "idna-deviation": _("Older programs read the host as another one."),
    "unencrypted": _("The connection is not encrypted."),
    "unusual-port": _("It uses an unusual port."),
    "double-encoding": _("Part of the address is encoded twice."),
    "tracking-parameters": _("The address has tracking parameters."),
    "credentials": _("The address has a user name or password, which can disguise it."),
    "dangerous-scheme": _("It leads to a kind of address that can run code or open files."),
    "private-host": _("It leads into a private network."),
}
_ANY_OTHER_KIND = _("It passes an address that is faulty, or that we would not shorten.")
# The messages of these quote nothing but a site.
_DISCREET = {"warned-link", "locked-link", "carries-blocked-address", "browser-ends-elsewhere"}


def without_quotes(findings: Iterable[Finding]) -> list[Finding]:
    return [
        each
        if each.code in _DISCREET
        else replace(each, message=str(KINDS.get(each.code, _ANY_OTHER_KIND)))
        for each in findings
    ]
