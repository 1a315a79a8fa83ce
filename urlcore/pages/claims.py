"""Weighs the clues that a page presents itself as a listed brand or a protected site.

Honest pages mention brands and load their files all the time, so most clues count only together.
Few pages have a reason to use a protected site's files, so those weigh more.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from urlcore.checks.hosts import is_shared_host
from urlcore.checks.protected import protected_domains
from urlcore.errors import InvalidUrl
from urlcore.host_lists import domains_of
from urlcore.hosts.brands import Brand, brands, home_of
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.sites import is_country_ending, registered_domain
from urlcore.pages.facts import Clue, PageFacts, Source
from urlcore.pages.names import Match, Text, listed, name_key
from urlcore.parsing import parse
from urlcore.url import Url

# The weight that makes a claim. One clue of this weight is enough, whatever else the page says.
ENOUGH = 3
# What lighter clues must make up for if the page seems to be someone else's, or an article.
_DOUBT = 2
_SHORT_NAME = 4
# Where an organisation's own Exchange server shows a page titled "Outlook".
_EXCHANGE_PATH = "/owa/auth/"

# The weight of a text for each `Match` from MENTIONS to WHOLE.
_BRAND_TEXTS = {
    Source.TITLE: (1, 1, 2, 3),
    Source.SITE_NAME: (0, 1, 3, 3),
    Source.HEADING: (0, 0, 1, 2),
    Source.LOGO_TEXT: (0, 0, 2, 2),
    Source.COPYRIGHT: (0, 0, 1, 1),
}
_PROTECTED_TEXTS = {
    Source.TITLE: (1, 2, 3, 3),
    Source.SITE_NAME: (1, 2, 3, 3),
    Source.HEADING: (1, 2, 2, 2),
    Source.LOGO_TEXT: (1, 2, 2, 2),
    Source.COPYRIGHT: (1, 2, 2, 2),
}
# The weight of an address that belongs to a brand, and of one on a protected site.
_ADDRESSES = {
    Source.CANONICAL: (3, 3),
    Source.ICON: (3, 3),
    Source.STYLE: (2, 3),
    Source.LOGO: (2, 2),
    Source.METADATA: (0, 2),
    Source.FORM: (0, 2),
    Source.MANY_FILES: (0, 3),
    Source.FILE: (0, 1),
    Source.MOST_LINKS: (1, 3),
    Source.MANY_LINKS: (0, 2),
    Source.LINK: (0, 1),
}
# These pairs are one thing seen twice, so only the heavier counts. A badge has a text and a file.
_COUNTS_AS = {Source.LOGO_TEXT: Source.LOGO}


class Claim(NamedTuple):
    owner: str  # The domain of the one whom the page claims to be.
    evidence: list[Clue]  # The heaviest first.


class _Page:
    def __init__(self, url: Url, facts: PageFacts) -> None:
        self.url, self.facts = url, facts
        self.texts = {each: Text(each.value) for each in facts.clues if each.source.is_text}
        self.addresses: dict[Clue, Url] = {}
        for clue in facts.clues:
            if not clue.source.is_text:
                with suppress(InvalidUrl):
                    self.addresses[clue] = parse(clue.value)
        self.own_name = name_key(unicode_name(url.site or "").partition(".")[0])

    def names(self, *sources: Source) -> list[Text]:
        """The texts from these sources that say more than "Sign in"."""
        texts = self.texts.items()
        return [text for clue, text in texts if clue.source in sources and not text.is_plain]

    def names_its_own_site(self, match: Callable[[Text], Match]) -> bool:
        """Whether it gives the name of the site that it is on, beside the one that we look for."""
        return any(
            text.loose_match(self.own_name) >= Match.PART and match(text) < Match.WHOLE
            for text in self.names(Source.TITLE, Source.SITE_NAME)
        )

    def weigh_texts(
        self, weights: dict[Source, tuple[int, int, int, int]], match: Callable[[Text], Match]
    ) -> dict[Clue, int]:
        matches = {clue: match(text) for clue, text in self.texts.items()}
        weighed = {clue: weights[clue.source][each - 1] for clue, each in matches.items() if each}
        # A club named after its university says so everywhere, which makes it no more of a copy.
        in_other_names = [clue for clue in weighed if matches[clue] < Match.PART]
        for clue in sorted(in_other_names, key=lambda each: -weighed[each])[1:]:
            del weighed[clue]
        return weighed


@lru_cache(maxsize=256)
def claim_of(url: Url, facts: PageFacts, protected_sites: frozenset[str]) -> Claim | None:
    """Whom the page at this address claims to be, unless the address is theirs."""
    domains = protected_domains(protected_sites)
    is_a_brands = home_of(url.host) and not is_shared_host(url)
    if is_a_brands or not domains.isdisjoint(_domains_at(url)):
        return None
    page = _Page(url, facts)
    protected = (_protected_claim(page, domain) for domain in sorted(domains))
    return next(filter(None, protected), None) or next(filter(None, _brand_claims(page)), None)


def _domains_at(url: Url) -> list[str]:
    return domains_of(url.host.removesuffix("."))


def _protected_claim(page: _Page, domain: str) -> Claim | None:
    name, whole = name_key(unicode_name(domain).partition(".")[0]), name_key(unicode_name(domain))

    def match(text: Text) -> Match:
        # A short name is often a word too, as "mit" is in German.
        found = text.loose_match(name)
        is_chance = len(name) <= _SHORT_NAME and found == Match.MENTIONS
        return max(Match.NONE if is_chance else found, text.match(whole))

    weights = page.weigh_texts(_PROTECTED_TEXTS, match)
    for clue, address in page.addresses.items():
        if domain in _domains_at(address):
            weights[clue] = _ADDRESSES[clue.source][1]
    is_anothers = any(match(text) <= Match.MENTIONS for text in page.names(Source.SITE_NAME))
    return _claim(domain, weights, page, is_anothers or page.names_its_own_site(match))


@cache
def _brands_by_home() -> dict[str, dict[str, Brand]]:
    """Each owner's brands, by the keys of their names."""
    owners: dict[str, dict[str, Brand]] = {}
    for name, brand in brands().items():
        owners.setdefault(brand.home, {})[name_key(name)] = brand
    for home, names in owners.items():
        # "Booking" is a word, but "Booking.com" is not.
        names.setdefault(name_key(home), Brand(home, home, False, False, False))
    return owners


def _brand_claims(page: _Page) -> Iterator[Claim | None]:
    files: dict[str, dict[Clue, int]] = {}
    for clue, address in page.addresses.items():
        if (home := home_of(address.host)) and not _is_for_anyone(address):
            files.setdefault(home, {})[clue] = _weight_at_brand(clue, address)
    for home, names in _brands_by_home().items():
        found = {key: names[key] for key in names if any(t.match(key) for t in page.texts.values())}
        if (found or home in files) and not _is_at_home(page, home, found):
            yield _brand_claim(page, home, found, files.get(home, {}))


def _weight_at_brand(clue: Clue, address: Url) -> int:
    last_segment = address.path.rstrip("/").rpartition("/")[2].partition(".")[0]
    # Some sites give their profile on a social network as their own address.
    is_profile = clue.source == Source.CANONICAL and not Text(last_segment).is_plain
    return _ADDRESSES[clue.source][0] - is_profile


def _brand_claim(
    page: _Page, home: str, names: dict[str, Brand], files: dict[Clue, int]
) -> Claim | None:
    if not (any(files.values()) or is_shared_host(page.url)):
        if _is_own_server(page, names.values()):
            return None
        # A firm called Sunrise at sunrise-dental.example is not the telephone company.
        names = {k: b for k, b in names.items() if not (b.is_common and k in page.own_name)}

    def match(text: Text) -> Match:
        return max(map(text.match, names), default=Match.NONE)

    weights = page.weigh_texts(_BRAND_TEXTS, match)
    is_in_title = any(clue.source == Source.TITLE for clue in weights)
    for clue in weights:
        is_common = all(
            each.is_common for key, each in names.items() if page.texts[clue].match(key)
        )
        # A heading often only repeats the title, or names a way to pay.
        if clue.source == Source.HEADING and (is_common or is_in_title):
            weights[clue] = 0
        elif is_common:
            weights[clue] = min(weights[clue], ENOUGH - 1)
    is_anothers = any(
        texts and all(match(text) < Match.PART for text in texts)
        for texts in (page.names(Source.TITLE), page.names(Source.SITE_NAME))
    )
    return _claim(home, weights | files, page, is_anothers or page.names_its_own_site(match))


def _is_own_server(page: _Page, named: Iterable[Brand]) -> bool:
    """Whether this looks like software that an organisation runs under its maker's name."""
    is_software = any(brand.name in listed("software") for brand in named)
    return (is_software or page.url.path.startswith(_EXCHANGE_PATH)) and not page.facts.receiver


def _is_for_anyone(address: Url) -> bool:
    """Whether a file on a brand's domain is a customer's, or one that any page may embed."""
    domains = _domains_at(address)
    return is_shared_host(address) or any(
        host in domains and address.path.startswith(f"/{path}")
        for host, _slash, path in (entry.partition("/") for entry in listed("embedded"))
    )


def _is_at_home(page: _Page, home: str, names: dict[str, Brand]) -> bool:
    url = page.url
    if url.site is None or url.site != registered_domain(url.host):
        # A name under github.io is a customer's, although the domain is GitHub's.
        return False
    if home_of(url.host) == home or home in _domains_at(url):
        return True
    # We cannot list every local bank. Each adds its place to the name, under its country's ending.
    return (
        is_country_ending(url.site.partition(".")[2])
        and not is_shared_host(url)
        and any(
            Match.NONE < text.match(key) < Match.PART
            for key, brand in names.items()
            if brand.name.replace("-", "") in listed("federation")
            for text in page.texts.values()
        )
    )


def _claim(owner: str, weights: dict[Clue, int], page: _Page, is_anothers: bool) -> Claim | None:
    has_doubt = is_anothers or page.facts.is_article
    if page.facts.is_article:
        # An article's heading and pictures show what it is about, not whose it is.
        about = (Source.HEADING, Source.LOGO, Source.LOGO_TEXT)
        weights = {clue: weight for clue, weight in weights.items() if clue.source not in about}
    evidence = list(_heaviest_of_each_source(weights))
    total = sum(weights[clue] for clue in evidence)
    if evidence and (weights[evidence[0]] >= ENOUGH or total - _DOUBT * has_doubt >= ENOUGH):
        return Claim(owner, evidence)
    return None


def _heaviest_of_each_source(weights: dict[Clue, int]) -> Iterable[Clue]:
    by_source: dict[Source, Clue] = {}
    # Of equal clues, name those first that a reader can see on the page.
    order = list(Source)
    for clue in sorted(weights, key=lambda each: (-weights[each], order.index(each.source))):
        if weights[clue]:
            by_source.setdefault(_COUNTS_AS.get(clue.source, clue.source), clue)
    return by_source.values()
