"""The brands that phishing imitates, and the domains that they really use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from urlcore.hosts.sites import endings, registered_domain
from urlcore.words import data_rows


@dataclass(frozen=True, slots=True)
class Brand:
    name: str
    # The domain that a warning names as the real one.
    home: str
    # Whether the name is also an ordinary word or someone else's name.
    is_common: bool
    # Whether a name that looks like it is a danger and not just a warning.
    is_guarded: bool
    # Whether it holds its name under all the usual endings.
    is_international: bool


def _owners() -> Iterator[list[str]]:
    """The words about each owner, with continued lines joined."""
    owner: list[str] = []
    for row in data_rows("brands.txt"):
        if owner and row[0] != "+":
            yield owner
            owner = []
        owner += (word for word in row if word != "+")
    yield owner


@cache
def _read() -> tuple[dict[str, Brand], dict[str, str]]:
    by_name, homes = {}, {}
    for row in _owners():
        first = row[0].rstrip("!?")
        domains = [first + word if word[0] == "." else word for word in row if "." in word]
        homes.update(dict.fromkeys(domains, domains[0]))
        for word in row:
            if "." not in word and word != "*":
                name = word.rstrip("!?")
                brand = Brand(name, domains[0], "?" in word, "!" in word, "*" in row)
                by_name[name.replace("-", "")] = brand
    return by_name, homes


def brands() -> dict[str, Brand]:
    """Each brand by its name without hyphens."""
    return _read()[0]


def belongs_to_a_brand(host: str) -> bool:
    return home_of(host) is not None


def home_of(host: str) -> str | None:
    """The `Brand.home` of the owner of this host, if that is a listed one."""
    by_name, homes = _read()
    domain = registered_domain(host) or ""
    name, _dot, ending = domain.partition(".")
    brand = by_name.get(name.replace("-", ""))
    is_usual = brand and brand.is_international and ending in endings("usual")
    # `deutschebank.it` is the bank's, but `pay-pal.com` is not PayPal's.
    if brand and is_usual and name in (brand.name, brand.name.replace("-", "")):
        return brand.home
    if ending in endings("brand"):
        return by_name[ending].home if ending in by_name else domain
    return homes.get(domain)


@cache
def honest_names() -> frozenset[str]:
    """Domains and words that resemble a brand by chance."""
    return frozenset(word for row in data_rows("honest-names.txt") for word in row)
