"""Subdomains that pose as another site, as in `www.bank.com.login.example.net`.

Nearly every word is a top-level domain now, so `app.dev` or `ftp.de` alone proves nothing.
"""

from urlcore.characters import visible
from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.bait import Bait, bait_in, bait_words
from urlcore.hosts.brands import belongs_to_a_brand, brands, honest_names
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.sites import is_public_suffix, is_top_level_domain, is_vetted, registered_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url
from urlcore.words import words

_CLASSIC_ENDINGS = frozenset({"com", "net", "org", "gov", "edu", "mil"})
_SECOND_LEVELS = _CLASSIC_ENDINGS | {"co", "ac", "or", "gv", "go", "ne", "gob", "gouv"}
# People recognise these as domain endings, but honest sites also use them as subdomains for regions
# and departments. Those in the second list are used so more often than not.
_COUNTRY_ENDINGS = words("at be br ch cz de dk es fr it jp li nl no pl ru se")
_FAMILIAR_ENDINGS = _COUNTRY_ENDINGS | words("au ca cn eu io uk us")
_SERVICE_WORDS = words("""
    admin api app apps archive assets auth beta blog blogs cdn cloud data demo dev dl docs download
    downloads files forum ftp git help home img internal intranet lab labs lib library lists login
    mail media mirror mirrors my news portal prod search server service services shop staging static
    status store support test vpn web webmail wiki www
    datenbank payment payments payroll
    analytics careers community developer events helpdesk images jobs mobile partner people pixel
    research shibboleth smtp stats tracking video
""")
_MONEY_WORDS = ("bank", "kasse", "pay")


MISLEADING_SUBDOMAIN = FindingKind(
    "misleading-subdomain",
    Level.WARNING,
    gettext_noop("A subdomain reads like another site."),
    is_imitation=True,
)


def misleading_subdomain(url: Url) -> Finding | None:
    host = url.host.removesuffix(".")
    domain = registered_domain(host) if host.count(".") > 1 and len(host) <= 253 else None
    if domain is None or domain == host or domain in honest_names():
        return None
    labels = host.removesuffix(f".{domain}").split(".")
    posing = _embedded_domain(labels, domain) or _hyphenated_domain(labels)
    if posing is None or posing == domain:
        return None
    message = _(
        "The address starts like “%(posing)s”, but the site is %(site)s. Only the end of a host"
        " name says who owns it."
    )
    details = {"posing": visible(unicode_name(posing)), "site": url.display_site}
    return MISLEADING_SUBDOMAIN.finding(message % details)


def _embedded_domain(labels: list[str], domain: str) -> str | None:
    owner = domain.partition(".")[0]
    for index, name in enumerate(labels):
        if name.rstrip("0123456789") in _SERVICE_WORDS:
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
        if bait_words().get(name) != Bait.ALARM and _poses(labels, index, ending, hyphen, domain):
            return f"{name}.{ending}"
    return None


def _poses(labels: list[str], index: int, ending: str, hyphen: str, domain: str) -> bool:
    """Whether the label at `index` and the false ending after it read as a site's name."""
    name, brand = labels[index], brands().get(labels[index].replace("-", ""))
    is_real = brand is not None and brand.home == f"{name}.{ending}"
    if ending not in _CLASSIC_ENDINGS and ending not in _FAMILIAR_ENDINGS:
        is_country = len(ending) == 2 and not hyphen and is_top_level_domain(ending)
        return is_real or (is_country and brand is not None and not brand.is_common)
    baited = any(bait_in(label) == Bait.ALARM for label in (*labels, domain.partition(".")[0]))
    after_www = labels[index - 1 : index] == ["www"]
    trusted = is_real or (brand and not brand.is_common) or any(w in name for w in _MONEY_WORDS)
    trusted = trusted or (name == "gov" and not is_vetted(domain))
    if ending == "com":
        return len(name) > 2 or after_www or baited or belongs_to_a_brand(f"{name}.com")
    if hyphen and index == len(labels) - 1:
        # The registered name itself starts with the false ending, as in `zeit.de-abo.example`.
        return trusted or (len(name) > 2 and (baited or after_www or ending == "de"))
    if hyphen:
        # Further left, `de-de` and `us-east` are a language and a region.
        return trusted and (ending in _CLASSIC_ENDINGS or baited)
    # A platform may offer endings of its own, as `nl.eu.org` and `net.eu.org` are.
    is_offered = is_public_suffix(".".join([*labels[index + 1 :], domain]))
    if ending in _CLASSIC_ENDINGS:
        is_department = (len(name) == 3 or ending == "edu") and _names_department(ending, domain)
        is_name = (len(name) > 3 or (len(name) == 3 and name.isalpha())) and not is_department
        return trusted or (is_name and not is_offered) or ending == "gov" or after_www or baited
    if trusted or len(name) < 3 or _names_department(ending, domain):
        return trusted
    return baited or after_www or (ending in _COUNTRY_ENDINGS and not is_offered)


def _names_department(label: str, domain: str) -> bool:
    """Whether an ending is more likely an institution's department, as in `math.it.uu.se`."""
    owner, is_national = domain.partition(".")[0], len(domain.rpartition(".")[2]) == 2
    is_institution = len(owner) <= 3 or owner.startswith(("uni", "tu-", "hs-", "fh-"))
    return is_vetted(domain) or (
        is_national and label != "de" and (is_institution or label == "it")
    )


def _hyphenated_domain(labels: list[str]) -> str | None:
    """Find a domain written with hyphens, as in `paypal-com` or `www-bank-com`."""
    pieces = "-".join(labels).split("-")
    for index, word in enumerate(pieces[:-1]):
        brand, domain = brands().get(word), f"{word}.{pieces[index + 1]}"
        if domain.endswith(".com") and ("bank" in word or pieces[index - 1 : index] == ["www"]):
            return domain
        if brand and not brand.is_common and domain in (brand.home, f"{word}.com"):
            return domain
    return None
