"""Warnings about names that borrow a brand's, after Chromium's lookalike heuristics."""

import re
from functools import cache, lru_cache

from urlcore.characters import visible
from urlcore.checks.hosts import is_shared_host
from urlcore.checks.subdomains import MISLEADING_SUBDOMAIN
from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.bait import Bait, Split, bait_in, bait_words, splits
from urlcore.hosts.brands import Brand, belongs_to_a_brand, brands, honest_names
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.resemblance import Likeness, Names, is_unrelated_letter
from urlcore.hosts.sites import endings, is_country_ending, is_vetted, registered_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url

_MISSPELT = gettext_noop(
    "“%(written)s” can be mistaken for “%(name)s” but is spelled differently. The site is %(site)s,"
    " not %(real)s."
)
_BORROWED = gettext_noop(
    "The address uses the name “%(name)s”, but the site is %(site)s, which we do not know to belong"
    " to %(real)s."
)
# Hardly any honest name is one letter away from a name of this many letters.
_LONG_NAME = 9
# Countless firms call themselves by a few letters and one of these words.
_SHORT_STEM = re.compile(r".{1,4}(bank|card|cloud|mail|pay)")


IMITATED_BRAND = FindingKind(
    "imitated-brand",
    Level.WARNING,
    gettext_noop("The site’s name borrows that of a brand."),
    is_imitation=True,
)


def imitated_brand(url: Url) -> Finding | None:
    host = url.host.removesuffix(".")
    domain = registered_domain(host) if len(host) <= 253 else None
    if domain is None or is_vetted(host) or domain in honest_names():
        return None
    if domain.index(".") <= 3 and url.site and url.site.partition(".")[2] == domain:
        domain = url.site  # Resellers' endings such as `us.com` and `com.de` read as real ones.
    owner, _dot, ending = unicode_name(domain).partition(".")
    is_brands_own = belongs_to_a_brand(host)
    if not is_brands_own and (match := _in_registered_name(owner, ending)):
        return _finding(IMITATED_BRAND, url, *match)
    if host in (domain, f"www.{domain}") or (is_brands_own and not is_shared_host(url)):
        return None
    labels = unicode_name(host.removesuffix(f".{domain}")).split(".")
    if match := _in_subdomain(labels, owner, ending):
        return _finding(MISLEADING_SUBDOMAIN, url, *match)
    return None


def _finding(kind: FindingKind, url: Url, brand: Brand, written: str) -> Finding:
    is_misspelt = written.replace("-", "") != brand.name.replace("-", "")
    details = {
        "written": visible(written),
        "name": brand.name,
        "site": url.display_site,
        "real": brand.home,
    }
    return kind.finding(_(_MISSPELT if is_misspelt else _BORROWED) % details)


def _in_registered_name(label: str, ending: str) -> tuple[Brand, str] | None:
    for brand, likeness, split in _mentions(label):
        if _is_chance_neighbour(brand, likeness, split, ending):
            continue
        if _imitates(brand, likeness, split) or (
            likeness == Likeness.SAME and _claims_name(brand, split, label, ending)
        ):
            return brand, split.name
    return None


def _is_chance_neighbour(brand: Brand, likeness: Likeness, split: Split, ending: str) -> bool:
    """Whether a name is one letter from a brand, but would hardly be taken for the brand's site."""
    if likeness < Likeness.LENGTH or split.bait or len(brand.name) >= _LONG_NAME:
        return False
    is_brands_ending = belongs_to_a_brand(f"{brand.name}.{ending}")
    if is_country_ending(ending) and not is_brands_ending:
        return True
    if likeness != Likeness.LETTER or (brand.is_guarded and is_brands_ending):
        return False
    return is_unrelated_letter(split.name.replace("-", ""), brand.name.replace("-", ""))


def _is_national_branch(brand: Brand, label: str, ending: str) -> bool:
    """Whether the brand or a namesake probably holds this domain, though we do not list it."""
    if label != brand.name or not is_country_ending(ending) or ending in endings("abused"):
        return False
    if ending.startswith("com."):
        # `paypal.com.bi` reads as `paypal.com` to anyone who stops early.
        is_ordinary = ending in endings("commercial") or ending in endings("usual")
        return is_ordinary and not brand.is_guarded
    return brand.is_international or not brand.is_guarded


def _claims_name(brand: Brand, split: Split, label: str, ending: str) -> bool:
    """Whether a stranger's domain is little more than a brand's name, as `paypal-online.com` is."""
    if _is_national_branch(brand, label, ending):
        return False
    is_cheap = ending in endings("cheap")
    if _is_distinctive(brand):
        is_bare = split.name == label
        return is_bare or is_cheap or (split.bait == Bait.FILLER and not split.has_other_words)
    if split.name != label:
        # `dhl-de.com` and `apple-com.net` spell out a domain.
        spelt_out = label.removeprefix("www-").replace("-", ".")
        is_padded = not (brand.is_common or split.has_other_words or split.is_joined)
        return "." in spelt_out and (belongs_to_a_brand(spelt_out) or (is_padded and is_cheap))
    # `apple.com.bi` starts like the real domain, whatever else the name may mean.
    starts_real = f"{label}.{ending}".startswith(f"{brand.home}.")
    is_known = brand.is_guarded or not brand.is_common
    return (starts_real and ending not in endings("usual")) or (is_cheap and is_known)


def _in_subdomain(labels: list[str], owner: str, ending: str) -> tuple[Brand, str] | None:
    """A brand alone does not count here, because it is often a site's subject or its customer."""
    for label in labels:
        for brand, likeness, split in _mentions(label):
            is_named = likeness == Likeness.SAME and not (brand.is_common or split.has_other_words)
            if _imitates(brand, likeness, split) or (is_named and _is_lure(labels, owner, ending)):
                return brand, split.name
    return None


def _is_lure(labels: list[str], owner: str, ending: str) -> bool:
    return (
        ending in endings("cheap")
        or bait_in(owner) >= Bait.PRETEXT
        or any(bait_in(label) == Bait.ALARM for label in labels)
    )


def _is_distinctive(brand: Brand) -> bool:
    return not brand.is_common and len(brand.name) > 4


def _is_baited(brand: Brand, split: Split) -> bool:
    if _is_distinctive(brand):
        return split.bait >= Bait.PRETEXT
    if brand.is_common and split.is_joined and len(brand.name) <= 3:
        return False  # `tracking` has nothing to do with ING.
    enough = Bait.ALARM if brand.is_common else Bait.PRETEXT
    is_all_bait = split.bait >= Bait.PRETEXT and not split.has_other_words
    return is_all_bait or split.adjacent_bait >= enough


def _imitates(brand: Brand, likeness: Likeness, split: Split) -> bool:
    """Whether a brand is baited or misspelt plainly enough, wherever in a host it stands."""
    name, written = brand.name.replace("-", ""), split.name.replace("-", "")
    is_baited = _is_baited(brand, split)
    if likeness == Likeness.SAME:
        return is_baited
    if written in honest_names() or written in bait_words():
        return False
    is_alone = not (split.has_other_words or split.is_joined)
    if not _is_distinctive(brand):
        # Of these, only spellings count that no word has: `app1e`, `appple`.
        if likeness == Likeness.LOOK:
            is_no_word = any(map(str.isdigit, written))
        else:
            is_no_word = likeness == Likeness.STUMBLE and (
                len(written) > len(name) or len(name) > 6
            )
        is_known = brand.is_guarded or len(name) > (5 if brand.is_common else 3)
        return is_no_word and len(name) > 2 and (is_baited or (is_alone and is_known))
    if likeness == Likeness.LOOK:
        return True
    if split.is_joined:
        return is_baited and len(name) > 5 and not _is_another_name(brand, split)
    if is_baited or likeness == Likeness.STUMBLE:
        return is_baited or is_alone or len(name) > 6
    if _is_another_name(brand, split):
        return False
    # The shorter a name, the more honest ones are one letter away, above all in the first letter.
    enough = 6 if written[0] == name[0] else 8
    return len(name) >= (enough - brand.is_guarded if is_alone else _LONG_NAME)


def _is_another_name(brand: Brand, split: Split) -> bool:
    """Whether the letter that differs makes a name of its own, as in `gomail` or `net-fix`."""
    if len(brand.name) >= _LONG_NAME:
        return False
    real, written = _SHORT_STEM.fullmatch(brand.name), _SHORT_STEM.fullmatch(split.name)
    has_other_stem = bool(real and written and real.start(1) < 4 and real[1] == written[1])
    return has_other_stem or split.name.count("-") > brand.name.count("-")


@cache
def _index() -> Names:
    return Names(brands())


@lru_cache(maxsize=1024)  # Imports meet the same labels again and again.
def _mentions(label: str) -> tuple[tuple[Brand, Likeness, Split], ...]:
    """The brands that some part of a label resembles, the closest likeness first."""
    found = (
        (brands()[name], likeness, split)
        for split in splits(label)
        for name, likeness in _index().resembled_by(split.name)
    )
    return tuple(sorted(found, key=lambda mention: mention[1]))
