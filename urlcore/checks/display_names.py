"""Whose name a mail's sender shows, beside an address that is not theirs."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from urlcore.characters import INVISIBLE
from urlcore.hosts.bait import Bait, bait_in
from urlcore.hosts.brands import Brand, brands, home_of
from urlcore.hosts.confusables import look_key
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.sites import registered_domain
from urlcore.policy import Policy
from urlcore.words import words

# Anyone can get an address under these names, so one proves nothing about their owners.
_MAIL_PROVIDERS = words("""
    aol bluewin freenet gmail gmx googlemail hotmail icloud live mac me msn onmicrosoft outlook
    posteo proton protonmail t-online web ya yahoo yandex
""")
# Each of these banks' many regional namesakes has a domain of its own.
_REGIONAL = {"sparkasse.de": r"sparkasse|\b[ks]?s[pk]k?\b", "volksbank.de": r"volksbank|\bv[rb]"}
_COMPANY_WORDS = words("ag co corp gmbh inc llc ltd no noreply reply store the your ihr ihre")
_ADDRESS = re.compile(r"[^\s@]*+@([\w.-]++)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_MAX_WORDS_IN_NAME = 3
# No mail program shows more of a name than this.
_MAX_WORDS = 16


def claimed_site(name: str, mailbox: str, host: str, policy: Policy) -> str | None:
    """The site that a display name claims, if `mailbox@host` is not on a domain of its owner.

    >>> claimed_site("PayPal Service", "info", "example.org", Policy())
    'paypal.com'
    """
    if any(f".{host}".endswith(f".{site}") for site in policy.protected_sites):
        return None
    name = INVISIBLE.sub("", unicodedata.normalize("NFKC", name))
    # Of an address in the name, only the domain claims anything.
    name = _ADDRESS.sub(lambda found: "" if _is_provider(found[1].lower()) else found[1], name)
    written = re.findall(r"[^\W_]++", name)[:_MAX_WORDS]
    for site in sorted(policy.protected_sites):
        if _names_site(" ".join(written).lower(), site):
            return unicode_name(site)
    claimed = list(_claimed_brands(written, mailbox.lower()))
    # "Microsoft via LinkedIn" is honest if it comes from either.
    if not claimed or any(_sends_from(brand, host) for brand in claimed):
        return None
    return claimed[0].home


def _is_provider(host: str) -> bool:
    """Providers send their own mail from subdomains, but Microsoft's customers get those too."""
    domain = registered_domain(host) or ""
    is_open = host == domain or domain == "onmicrosoft.com"
    return is_open and domain.partition(".")[0] in _MAIL_PROVIDERS


def _sends_from(brand: Brand, host: str) -> bool:
    if regional := _REGIONAL.get(brand.home):
        return bool(re.search(regional, registered_domain(host) or "")) and host.endswith(".de")
    return home_of(host) == brand.home and not _is_provider(host)


def _names_site(name: str, site: str) -> bool:
    """`uni-koeln.de` is named by "Uni Köln" and "Universität zu Köln"."""
    label = unicode_name(registered_domain(site) or site).partition(".")[0]
    if home_of(site):
        # On a platform, the operator's name is the customer's and not the platform's.
        label = unicode_name(site).partition(".")[0]
    *first, last = (
        re.escape(look_key(each)) for each in label.translate(_UMLAUTS).split("-") if each
    )
    pattern = "".join(rf"{each}\w* ?(?:\w{{2,3}} )?" for each in first) + last
    return any(re.search(rf"\b{pattern}\b", look_key(each)) for each in _spellings(name))


def _spellings(name: str) -> tuple[str, str]:
    return name, name.translate(_UMLAUTS)


@cache
def _by_look() -> dict[str, Brand]:
    return {look_key(name): brand for name, brand in brands().items()}


def _claimed_brands(written: list[str], mailbox: str) -> Iterator[Brand]:
    for start in range(len(written)):
        for end in range(start + 1, min(start + _MAX_WORDS_IN_NAME, len(written)) + 1):
            name = "".join(written[start:end])
            # In many fonts, a capital I passes for a small L.
            keys = map(look_key, (*_spellings(name), name.replace("I", "l")))
            brand = next(filter(None, map(_by_look().get, keys)), None)
            others = [each.lower() for each in written[:start] + written[end:]]
            if brand and _is_claim(brand, name, others, mailbox):
                yield brand


def _is_claim(brand: Brand, name: str, others: list[str], mailbox: str) -> bool:
    own_words = [each for each in others if each not in _COMPANY_WORDS and not bait_in(each)]
    if not brand.is_common:
        # Maria Santander writes from maria@example.org.
        return not (len(others) == len(own_words) == 1 and own_words[0] in mailbox)
    # "Chase" and "Otto" are people, unless the rest of the name speaks like a company.
    is_pretext = any(bait_in(each) >= Bait.PRETEXT for each in others)
    return not own_words and (is_pretext or brand.is_guarded or name.isupper())
