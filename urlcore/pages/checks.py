"""The findings about a page that asks for a secret."""

from contextlib import suppress

from urlcore.characters import excerpt
from urlcore.checks.hosts import is_shared_host
from urlcore.errors import InvalidUrl
from urlcore.findings import Finding, FindingKind, Level
from urlcore.host_lists import bare_host, domains_of
from urlcore.hosts.hostnames import unicode_name
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.pages.claims import claim_of
from urlcore.pages.facts import Clue, PageFacts, Secret, Source
from urlcore.pages.names import listed
from urlcore.parsing import parse
from urlcore.policy import DEFAULT_POLICY, Policy
from urlcore.url import Url

ASKS_FOR_SECRET = FindingKind(
    "asks-for-secret",
    Level.NOTE,
    gettext_noop("The page asks for a password, a card number or a one-time code."),
)
_ASKS = {
    Secret.PASSWORD: gettext_noop("The page asks for a password, which %(site)s would get."),
    Secret.CARD: gettext_noop("The page asks for a card number, which %(site)s would get."),
    Secret.CODE: gettext_noop("The page asks for a one-time code, which %(site)s would get."),
}


def asks_for_secret(url: Url, facts: PageFacts) -> Finding:
    receiver = url
    with suppress(InvalidUrl):
        receiver = parse(facts.receiver)
    sentences = [_(_ASKS[facts.secret]) % {"site": _site_name(receiver)}]
    if _site_name(receiver) != _site_name(url):
        sentences.append(_("The page itself is on another site, %s.") % _site_name(url))
    if is_shared_host(url) and bare_host(url) + url.path.rstrip("/") not in listed("hosts-own"):
        sentences.append(_("Anyone can publish on this host."))
    level = Level.WARNING if len(sentences) > 1 else Level.NOTE
    return ASKS_FOR_SECRET.finding(" ".join(sentences), level)


IMITATED_PAGE = FindingKind(
    "imitated-page",
    Level.DANGER,
    gettext_noop("It leads to a page that poses as another site and asks for a secret."),
)
_MAX_EVIDENCE = 3
_FILES = gettext_noop("It loads files from %s.")
_LINKS = gettext_noop("It links to %s.")
_EVIDENCE = {
    Source.TITLE: gettext_noop("Its title is “%s”."),
    Source.SITE_NAME: gettext_noop("It gives its site’s name as “%s”."),
    Source.HEADING: gettext_noop("Its heading is “%s”."),
    Source.LOGO_TEXT: gettext_noop("Its logo is labelled “%s”."),
    Source.COPYRIGHT: gettext_noop("Its copyright notice is “%s”."),
    Source.CANONICAL: gettext_noop("It gives its own address as one at %s."),
    Source.ICON: gettext_noop("Its icon comes from %s."),
    Source.LOGO: gettext_noop("Its logo comes from %s."),
    Source.STYLE: gettext_noop("Its design comes from %s."),
    Source.FORM: gettext_noop("It has a form that goes to %s."),
    Source.METADATA: _LINKS,
    Source.FILE: _FILES,
    Source.MANY_FILES: _FILES,
    Source.LINK: _LINKS,
    Source.MANY_LINKS: _LINKS,
    Source.MOST_LINKS: gettext_noop("Most of its links lead to %s."),
}


def imitated_page(
    url: Url, facts: PageFacts, policy: Policy = DEFAULT_POLICY, *, issuer: str = ""
) -> Finding | None:
    """`issuer` is the address of the operator's sign-in provider, whose pages may bear any name.

    >>> facts = PageFacts(Secret.PASSWORD, clues=(Clue(Source.TITLE, "Log in to PayPal"),))
    >>> imitated_page(parse("https://example.net/"), facts).code
    'imitated-page'
    >>> imitated_page(parse("https://www.paypal.com/"), facts) is None
    True
    """
    if _is_at_provider(url, issuer) or not (claim := claim_of(url, facts, policy.protected_sites)):
        return None
    message = _("The page presents itself as %(owner)s, but it is on %(site)s.")
    details = {"owner": unicode_name(claim.owner), "site": _site_name(url)}
    evidence = list(dict.fromkeys(map(_sentence, claim.evidence)))[:_MAX_EVIDENCE]
    return IMITATED_PAGE.finding(" ".join([message % details, *evidence]))


def _is_at_provider(url: Url, issuer: str) -> bool:
    with suppress(InvalidUrl):
        ours = parse(issuer)
        if (ours.host, ours.port) == (url.host, url.port):
            return True
    return not listed("provider").isdisjoint(domains_of(url.host.removesuffix(".")))


def _sentence(clue: Clue) -> str:
    shown = excerpt(clue.value, 80) if clue.source.is_text else _site_name(parse(clue.value))
    return _(_EVIDENCE[clue.source]) % shown


def _site_name(url: Url) -> str:
    return excerpt(url.display_site.removesuffix(".") or f"{url.scheme}:")
