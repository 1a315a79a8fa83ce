"""Weighs the clues that a page presents itself as a listed brand or a protected site.

Honest pages mention brands and load their files all the time, so most clues count only together.
Few pages have a reason to use a protected site's files, so those weigh more.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

from urlcore.checks.hosts import is_shared_host
from urlcore.checks.protected import protected_domains
from urlcore.errors import InvalidUrl
from urlcore.host_lists import domains_of
from urlcore.hosts.brands import Brand, brands, home_of
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.sites import is_country_ending, registered_domain
from urlcore.pages.facts import Clue, PageFacts, Secret, Source
from urlcore.pages.names import Match, Text, listed, name_key
from urlcore.parsing import parse
from urlcore.url import Url


class _Needed(NamedTuple):
    """The weight that makes a claim."""

    of_one_clue: int
    of_all_clues: int


_IF_NAMELESS = _Needed(2, 3)  # The page names no one else.
_USUALLY = _Needed(3, 3)
_IF_IN_DOUBT = _Needed(3, 5)  # The page seems to be someone else's, or an article.
_IF_SIGNED = _Needed(5, 5)  # The page says outright that it is someone else's.
_LIGHT = 2  # The most that a text weighs if it may well mean something else.

_SHORT_NAME, _LONGEST_ABBREVIATION = 4, 6
# Where an organisation's own Exchange server shows a page titled "Outlook".
_EXCHANGE_PATH = "/owa/auth/logon.aspx"
_ICON_OR_LOGO = re.compile("ico|logo", re.IGNORECASE)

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

Matcher = Callable[[Text], Match]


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
        self.label = unicode_name(url.site or "").partition(".")[0]
        self.own_name, self.label_text = name_key(self.label), Text(self.label)

    def names(self, *sources: Source) -> list[Text]:
        """The texts from these sources that say more than "Sign in"."""
        texts = self.texts.items()
        return [text for clue, text in texts if clue.source in sources and not text.is_plain]

    def names_another(self, source: Source, match: Matcher, least: Match) -> bool:
        names = self.names(source)
        return bool(names) and all(match(text) < least for text in names)

    def names_its_own_site(self, match: Matcher) -> bool:
        """Whether it gives the name of the site that it is on, and that is not the claimed name."""
        if self.label_text.is_plain or match(self.label_text) == Match.WHOLE:
            return False
        return any(
            text.loose_match(self.own_name) >= Match.BEGINS and match(text) < Match.WHOLE
            for text in self.names(*Source)
        )

    def has_title_of_another(self, match: Matcher) -> bool:
        """Whether its title ends in another short name, as "Netflix | Tech Notes" does."""
        ends = (title.last_part for title in self.names(Source.TITLE) if match(title))
        return any(end.may_be_a_name and not match(end) for end in ends)

    def names_no_one_else(self, match: Matcher) -> bool:
        """A visitor to such a sign-in page has only the one name or logo to go by."""
        # A payment page shows the logos of the ways to pay.
        is_sign_in = self.facts.secret != Secret.CARD
        return is_sign_in and all(match(text) >= Match.PART for text in self.names(*Source))

    def weigh_texts(
        self, weights: dict[Source, tuple[int, int, int, int]], match: Matcher
    ) -> dict[Clue, int]:
        matches = {clue: match(text) for clue, text in self.texts.items()}
        weighed = {clue: weights[clue.source][each - 1] for clue, each in matches.items() if each}
        for clue, weight in weighed.items():
            # An article's title starts with its subject and ends with the site's name.
            is_headline = self.facts.is_article and clue.source == Source.TITLE
            if is_headline and match(self.texts[clue].last_part) < Match.BEGINS:
                weighed[clue] = min(weight, _LIGHT)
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
        elif len(name) > _SHORT_NAME and address.site != page.url.site:
            weights[clue] = _weight_of_namesake(clue, address, name)
    if not any(weights.values()):
        return None
    has_other_name = page.names_another(Source.SITE_NAME, match, Match.BEGINS)
    if page.names_its_own_site(match):
        needed = _IF_SIGNED
    elif has_other_name or page.has_title_of_another(match):
        needed = _IF_IN_DOUBT
    else:
        needed = _IF_NAMELESS if page.names_no_one_else(match) else _USUALLY
    return _claim(domain, weights, page, needed)


def _weight_of_namesake(clue: Clue, address: Url, name: str) -> int:
    """Sites keep files on a domain like `examplecdn.net`, and link to `twitter.com/example`."""
    if clue.source == Source.LINK and home_of(address.host):
        return 2 if name_key(address.path) == name else 0
    is_alike = name_key(unicode_name(address.site or "")).startswith(name)
    return min(_ADDRESSES[clue.source][1], 1) if is_alike else 0


@cache
def _brands_by_home() -> dict[str, dict[str, Brand]]:
    """Each owner's brands, by the keys of their names."""
    owners: dict[str, dict[str, Brand]] = {}
    for name, brand in brands().items():
        owners.setdefault(brand.home, {})[name_key(name)] = brand
    for home, names in owners.items():
        # A title often gives two names of one owner, as in "Microsoft Outlook".
        for (first, one), (second, other) in permutations(list(names.items()), 2):
            names.setdefault(first + second, other if one.is_common else one)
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
    weight = _ADDRESSES[clue.source][0]
    if clue.source == Source.CANONICAL:
        # Some sites give their profile on a social network as their own address.
        last_segment = address.path.rstrip("/").rpartition("/")[2].partition(".")[0]
        return weight if Text(last_segment).is_plain else weight - 1
    if clue.source in (Source.ICON, Source.LOGO):
        # Any other picture may be a user's upload or a counter's pixel.
        return weight if _ICON_OR_LOGO.search(address.path) else weight - 1
    return weight


def _brand_claim(
    page: _Page, home: str, names: dict[str, Brand], files: dict[Clue, int]
) -> Claim | None:
    uses_files = any(weight for clue, weight in files.items() if clue.source != Source.MOST_LINKS)
    if not (uses_files or is_shared_host(page.url)):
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
            weights[clue] = min(weights[clue], _LIGHT)
    is_in_heading = any(clue.source == Source.HEADING and weights[clue] for clue in weights)
    if page.names_its_own_site(match) or page.names_another(Source.SITE_NAME, match, Match.PART):
        needed = _IF_SIGNED
    elif (
        page.has_title_of_another(match)
        or page.names_another(Source.TITLE, match, Match.PART)
        or page.names_another(Source.COPYRIGHT, match, Match.MENTIONS)
    ):
        needed = _IF_IN_DOUBT
    elif (is_in_heading or _has_look_of(files)) and page.names_no_one_else(match):
        needed = _IF_NAMELESS
    else:
        needed = _USUALLY
    return _claim(home, weights | files, page, needed)


def _has_look_of(files: dict[Clue, int]) -> bool:
    """Whether a brand supplies the page's logo or whole design, and not just a widget's."""
    has_logo = any(clue.source == Source.LOGO and files[clue] >= _LIGHT for clue in files)
    return has_logo or {Source.STYLE, Source.MANY_FILES} <= {clue.source for clue in files}


def _is_own_server(page: _Page, named: Iterable[Brand]) -> bool:
    """Whether this looks like software that an organisation runs under its maker's name."""
    is_exchange = page.url.path.lower() == _EXCHANGE_PATH
    software = {"outlook"} if is_exchange else listed("software")
    return any(brand.name in software for brand in named) and not page.facts.receiver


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
        and (len(page.label) <= _LONGEST_ABBREVIATION or _is_named_like_a_bank(page.label))
        and any(
            Match.NONE < text.match(key) < Match.PART
            for key, brand in names.items()
            if brand.name.replace("-", "") in listed("federation")
            for text in page.texts.values()
        )
    )


def _is_named_like_a_bank(label: str) -> bool:
    return any(word in label for word in listed("bank"))


def _claim(owner: str, weights: dict[Clue, int], page: _Page, needed: _Needed) -> Claim | None:
    if page.facts.is_article:
        needed = max(needed, _IF_IN_DOUBT)
        # An article's heading and pictures show what it is about, not whose it is.
        about = (Source.HEADING, Source.LOGO, Source.LOGO_TEXT)
        weights = {clue: weight for clue, weight in weights.items() if clue.source not in about}
    evidence = list(_heaviest_of_each_source(weights))
    counted = [weights[clue] for clue in evidence]
    if counted and (counted[0] >= needed.of_one_clue or sum(counted) >= needed.of_all_clues):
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
