"""Subdomains that pose as another site, as in `www.bank.com.login.example.net`.

Nearly every word is a top-level domain now, so `app.dev` or `ftp.de` alone proves nothing.
"""

from urlcore.characters import visible
from urlcore.findings import Finding, Level
from urlcore.hosts.brands import BRANDS, SHORT_BRANDS
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.sites import is_public_suffix, is_top_level_domain, registered_domain
from urlcore.i18n import gettext as _
from urlcore.url import Url
from urlcore.words import words

_CLASSIC_ENDINGS = frozenset({"com", "net", "org", "gov", "edu", "mil"})
_SECOND_LEVELS = _CLASSIC_ENDINGS | {"co", "ac", "or", "gv", "go", "ne", "gob", "gouv"}
# People recognise these as domain endings, but honest sites also use them as subdomains for regions
# and departments, so they need further evidence.
_FAMILIAR_ENDINGS = words("at au be br ca ch cn cz de dk es eu fr io it jp li nl no pl ru se uk us")
_SERVICE_WORDS = words("""
    admin api app apps archive assets auth beta blog blogs cdn cloud data demo dev dl docs download
    downloads files forum ftp git help home img internal intranet lab labs lib library lists login
    mail media mirror mirrors my news portal prod search server service services shop staging static
    status store support test vpn web webmail wiki www
    datenbank payment payments payroll
""")
_BAIT_WORDS = words("""
    account accounts anmeldung billing confirm konto login logon secure security sicherheit signin
    unlock update verification verify
""")
_TRUSTED_NAMES = BRANDS | SHORT_BRANDS
_MONEY_WORDS = ("bank", "kasse", "pay")


def misleading_subdomain(url: Url) -> Finding | None:
    host = url.host.removesuffix(".")
    domain = registered_domain(host) if host.count(".") > 1 and len(host) <= 253 else None
    if domain is None or domain == host:
        return None
    labels, owner = host.removesuffix(f".{domain}").split("."), domain.partition(".")[0]
    posing = _embedded_domain(labels, owner) or _hyphenated_name(labels, owner)
    if posing is None or posing == domain:
        return None
    message = _(
        "The address starts like “%(posing)s”, but the site is %(site)s. Only the end of a host"
        " name says who owns it."
    )
    details = {"posing": visible(unicode_name(posing)), "site": url.display_site}
    return Finding("misleading-subdomain", Level.WARNING, message % details)


def _embedded_domain(labels: list[str], owner: str) -> str | None:
    baited = not _BAIT_WORDS.isdisjoint("-".join([*labels, owner]).split("-"))
    for index, name in enumerate(labels):
        if name in _SERVICE_WORDS or name.rstrip("0123456789") in _SERVICE_WORDS:
            continue
        following = labels[index + 1 : index + 3]
        # In `paypal.com-login.example`, the false ending "com" is only the start of the next label.
        ending, hyphen, _rest = [*following, owner][0].partition("-")
        if not following and not hyphen:
            continue
        if (
            len(following) == 2
            and ending in _SECOND_LEVELS
            and is_public_suffix(".".join(following))
        ):
            return ".".join([name, *following])
        after_www = index > 0 and labels[index - 1] == "www"
        trusted = name in _TRUSTED_NAMES or any(word in name for word in _MONEY_WORDS)
        if ending == "com":
            poses = len(name) > 2 or after_www or baited
        elif hyphen:
            poses = trusted and (
                ending in _CLASSIC_ENDINGS or (baited and ending in _FAMILIAR_ENDINGS)
            )
        elif ending in _CLASSIC_ENDINGS:
            poses = trusted or len(name) > 3 or ending == "gov" or after_www or baited
        elif ending in _FAMILIAR_ENDINGS:
            poses = trusted or (len(name) > 2 and baited) or (len(name) > 2 and after_www)
        else:
            poses = name in BRANDS and len(ending) == 2 and is_top_level_domain(ending)
        if poses and name not in _BAIT_WORDS:
            return f"{name}.{ending}"
    return None


def _hyphenated_name(labels: list[str], owner: str) -> str | None:
    """Find a name imitated with hyphens, as in `paypal-com`, `www-bank-com` or `paypal-login`.

    A brand name alone does not count, because it is often just the subject of a site.
    """
    pieces = "-".join(labels).split("-")
    baited = not _BAIT_WORDS.isdisjoint(pieces)
    for index, word in enumerate(pieces):
        before_com = pieces[index + 1 : index + 2] == ["com"]
        if before_com and (
            word in BRANDS or "bank" in word or (index and pieces[index - 1] == "www")
        ):
            return f"{word}.com"
        if word in BRANDS and baited and owner not in BRANDS:
            return word
    return None
