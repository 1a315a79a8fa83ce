"""Findings about the letters of a host name."""

from urlcore.characters import describe, excerpt
from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.hostnames import (
    DEVIATIONS,
    idna2003_name,
    idna2008_problem,
    is_international,
    unicode_name,
)
from urlcore.hosts.lookalikes import lookalike_reason
from urlcore.hosts.sites import registered_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url

_LATIN_1 = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿ"
# What each registry permits beyond a-z, 0-9 and the hyphen. See docs/moderators/findings.md.
REGISTRY_LETTERS = {
    "at": _LATIN_1 + "œšž",
    "ch": _LATIN_1 + "œ",
    "li": _LATIN_1 + "œ",
    "de": _LATIN_1 + "ßāăąćĉċčďđēĕėęěĝğġģĥħĩīĭįıĵķĸĺļľłńņňŋōŏőœŕŗřśŝşšţťŧũūŭůűųŵŷźżž",
}


LOOKALIKE_HOST = FindingKind(
    "lookalike-host", Level.DANGER, gettext_noop("The site’s name looks like another name.")
)


def lookalike_host(url: Url) -> Finding | None:
    reason = lookalike_reason(url.host)
    if reason is None:
        return None
    message = _(
        "This name looks made to be mistaken for another. %(reason)s It is really %(host)s."
    )
    return LOOKALIKE_HOST.finding(message % {"reason": reason, "host": url.host})


NOT_IDNA2008 = FindingKind(
    "not-idna2008",
    Level.WARNING,
    gettext_noop("The host has characters that the rules for names forbid."),
)


def not_idna2008(url: Url) -> Finding | None:
    if not is_international(url.host):
        return None
    problem = next(filter(None, map(idna2008_problem, url.host.split("."))), None)
    if problem is None:
        return None
    message = _(
        "This name breaks the current rules for international names (IDNA2008), so some programs"
        " will not open it. %(reason)s"
    )
    return NOT_IDNA2008.finding(message % {"reason": problem})


OUTSIDE_REGISTRY_RULES = FindingKind(
    "outside-registry-rules",
    Level.WARNING,
    gettext_noop("The host has letters that its registry does not issue."),
)


def outside_registry_rules(url: Url) -> Finding | None:
    """A registry governs only the label that it hands out; subdomains are the owner's affair."""
    domain = registered_domain(url.host) if is_international(url.host) else None
    top_level = (domain or "").rpartition(".")[2]
    if domain is None or top_level not in REGISTRY_LETTERS:
        return None
    for letter in unicode_name(domain):
        if not letter.isascii() and letter not in REGISTRY_LETTERS[top_level]:
            message = _(
                "The registry for .%(ending)s does not give out names with %(character)s, so this"
                " site is unlikely to exist as written."
            )
            details = {"ending": top_level, "character": describe(letter)}
            return OUTSIDE_REGISTRY_RULES.finding(message % details)
    return None


INTERNATIONAL_HOST = FindingKind(
    "international-host", Level.NOTE, gettext_noop("The host has letters beyond a to z.")
)


def international_host(url: Url) -> Finding | None:
    if not is_international(url.host):
        return None
    message = _("The name has characters beyond a to z. Computers write %(name)s as %(host)s.")
    if url.display_host == url.host:
        # Leave out the Unicode form of a name that may deceive, since showing it would make the
        # imitation look genuine.
        message = _("The name has characters beyond a to z. Computers write it as %(host)s.")
    details = {"name": excerpt(unicode_name(url.host)), "host": excerpt(url.host)}
    return INTERNATIONAL_HOST.finding(message % details)


IDNA_DEVIATION = FindingKind(
    "idna-deviation", Level.NOTE, gettext_noop("Older programs read the host as another one.")
)


def idna_deviation(url: Url) -> Finding | None:
    if not is_international(url.host):
        return None
    name = unicode_name(url.host)
    letter = next((letter for letter in name if letter in DEVIATIONS), None)
    if letter is None:
        return None
    details = {"character": describe(letter), "other": idna2003_name(name)}
    if details["other"]:
        message = _(
            "Older programs read %(character)s differently and go to %(other)s, which may have"
            " another owner."
        )
    else:
        message = _("Older programs read %(character)s differently and cannot open this name.")
    return IDNA_DEVIATION.finding(message % details)


CHECKS = (not_idna2008, outside_registry_rules, international_host, idna_deviation)
