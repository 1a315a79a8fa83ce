"""Names that imitate the operator's own sites."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from urlcore.checks.hosts import is_shared_host
from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.bait import Bait, Split, bait_in, splits
from urlcore.hosts.brands import belongs_to_a_brand
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.resemblance import Likeness, Names
from urlcore.hosts.sites import is_vetted, registered_domain
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.parsing import parse
from urlcore.policy import Policy
from urlcore.url import Url

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
# How many letters a name needs before a slip in it is a danger. Short names have honest neighbours,
# and so have single words: Freiburg has Freiberg.
_DANGER_FROM = {Likeness.LOOK: 5, Likeness.STUMBLE: 6, Likeness.LENGTH: 8, Likeness.LETTER: 9}
_COMPOUND_DANGER_FROM = 7
_SHORT, _LONG = 4, 9
_MAX_LABELS_IN_NAME = 4


class _Site(NamedTuple):
    # The domain that has one owner: `example.edu` for `cs.example.edu`, or `acme.zendesk.com`.
    domain: str
    # Its first label, in Unicode.
    name: str


def is_protected(url: Url, policy: Policy) -> bool:
    """Whether the address is on a protected site or one of its subdomains."""
    return bool(policy.protected_sites) and not policy.protected_sites.isdisjoint(_parents(url))


def protected_domains(entries: frozenset[str]) -> frozenset[str]:
    """The domains that the owners of these protected sites hold."""
    return _index(entries)[2]


PROTECTED_LOOKALIKE = FindingKind(
    "protected-lookalike", Level.DANGER, gettext_noop("The site’s name imitates a protected site.")
)
PROTECTED_NAME = FindingKind(
    "protected-name",
    Level.WARNING,
    gettext_noop("It uses the name of a protected site on another site."),
)


def protected_imitation(url: Url, policy: Policy) -> Finding | None:
    if not policy.protected_sites or url.site is None or len(url.host) > 254:
        return None
    matches = _matches(url, policy.protected_sites)
    worst = max(matches, key=lambda match: match[0].severity, default=None)
    if worst is None:
        return None
    level, site = worst
    details = {"protected": unicode_name(site.domain), "site": url.display_site}
    if level == Level.DANGER:
        message = _("This name imitates %(protected)s, but the site is %(site)s.")
        return PROTECTED_LOOKALIKE.finding(message % details)
    message = _("This name resembles %(protected)s, but it is on another site, %(site)s.")
    return PROTECTED_NAME.finding(message % details, level)


def _parents(url: Url) -> list[str]:
    labels = url.host.removesuffix(".")[-254:].split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


@lru_cache(maxsize=8)
def _index(entries: frozenset[str]) -> tuple[Names, dict[str, list[_Site]], frozenset[str]]:
    """The names of the protected sites, the sites by those names, and all their domains."""
    by_name: dict[str, list[_Site]] = {}
    for entry in sorted(entries):
        url = parse(f"https://{entry}/")
        domain = url.site or entry
        if domain == registered_domain(entry) and (
            belongs_to_a_brand(entry) or is_shared_host(url)
        ):
            # On a platform, the operator's name is the customer's and not the platform's.
            domain = ".".join(entry.split(".")[-domain.count(".") - 2 :])
        name = unicode_name(domain).partition(".")[0]
        for spelling in {name, name.translate(_UMLAUTS)}:
            by_name.setdefault(spelling.replace("-", ""), []).append(_Site(domain, spelling))
    domains = frozenset(site.domain for sites in by_name.values() for site in sites)
    return Names(by_name), by_name, domains


def _matches(url: Url, entries: frozenset[str]) -> Iterator[tuple[Level, _Site]]:
    names, by_name, domains = _index(entries)
    if not domains.isdisjoint(_parents(url)):
        return
    host = url.host.removesuffix(".")
    labels = unicode_name(host).split(".")
    owner_at = len(labels) - (registered_domain(host) or host).count(".") - 1
    site_at = len(labels) - (url.site or host).count(".") - 1
    for at, label in enumerate(labels[: owner_at + 1]):
        # Dots may break the name up, as in `uni.example.de` for `uni-example.de`.
        for end in range(at + 2, min(at + _MAX_LABELS_IN_NAME, owner_at + 1) + 1):
            for site in by_name.get("".join(labels[at:end]).replace("-", ""), ()):
                if len(site.name) > _SHORT:
                    # A single word may fall apart by chance, as `eduvs.ch` does in `edu.vs.ch`.
                    is_copy = "-" in site.name and _has_ending(site, labels[end:])
                    is_danger = is_copy and not is_vetted(host)
                    yield Level.DANGER if is_danger else Level.WARNING, site
        for split in splits(label):
            # `uni-köln` is another way to write `uni-koeln`, not a misspelling of it.
            spelt_out = split._replace(name=split.name.translate(_UMLAUTS))
            read = spelt_out if spelt_out.name.replace("-", "") in by_name else split
            for name, likeness in names.resembled_by(read.name):
                for site in by_name[name]:
                    if likeness != Likeness.SAME:
                        level = _misspelt(site.name, likeness, read)
                    elif at < site_at and _stands_in_front(site, split, labels, at, owner_at):
                        level = Level.DANGER
                    else:
                        level = _borrowed(site.name, read, is_registered=at == owner_at)
                    if level == Level.DANGER and is_vetted(host):
                        level = Level.WARNING
                    if level:
                        yield level, site


def _has_ending(site: _Site, following: list[str]) -> bool:
    ending = unicode_name(site.domain).partition(".")[2]
    return f"{'.'.join(following)}.".startswith((f"{ending}.", f"{ending}-"))


def _stands_in_front(site: _Site, split: Split, labels: list[str], at: int, owner_at: int) -> bool:
    """Whether the name leads into another site's, as in `example.edu.example.net`."""
    if labels[at].endswith(split.name) and _has_ending(site, labels[at + 1 :]):
        return len(site.name) > _SHORT or labels[at] == split.name
    # Sign-in services give customers subdomains too, but are not called `secure-login`.
    owner = labels[owner_at]
    return len(site.name) > _SHORT and "-" in owner and bait_in(owner) == Bait.ALARM


def _borrowed(name: str, split: Split, is_registered: bool) -> Level | None:
    """Judge a label that has the very letters of a protected name."""
    is_short, is_compound = len(name) <= _SHORT, "-" in name
    if is_short and split.is_joined and (split.has_other_words or split.bait < Bait.ALARM):
        return None
    if split.adjacent_bait == Bait.ALARM and not (is_short and split.has_other_words):
        return Level.DANGER
    is_unmistakable = is_compound or (len(name) >= _LONG and not split.has_other_words)
    if is_unmistakable and split.bait >= Bait.PRETEXT:
        return Level.DANGER
    if split.has_other_words:
        return Level.NOTE if is_compound else None
    if is_short and split.bait < Bait.PRETEXT:
        return None if split.bait or split.is_joined else Level.NOTE
    # Platforms pad a customer's name and drop its hyphens, as in `unibeispiel-my.sharepoint.com`.
    if is_registered and is_compound and (split.bait or split.is_joined or split.name != name):
        return Level.DANGER
    return Level.WARNING


def _misspelt(name: str, likeness: Likeness, split: Split) -> Level | None:
    letters = len(name.replace("-", ""))
    is_baited = split.adjacent_bait == Bait.ALARM
    if likeness == Likeness.LOOK:
        # `turn` is a word, but `1mu` is nothing except `lmu` in disguise.
        is_disguised = any(map(str.isdigit, split.name)) and (
            is_baited or not (split.bait or split.has_other_words or split.is_joined)
        )
        return Level.DANGER if letters >= _DANGER_FROM[likeness] or is_disguised else None
    if letters <= _SHORT or (likeness != Likeness.STUMBLE and _is_sister(name, split.name)):
        return None
    enough = _DANGER_FROM[likeness]
    if "-" in name:
        enough = min(enough, _COMPOUND_DANGER_FROM)
    if not is_baited and (split.has_other_words or split.is_joined):
        return Level.WARNING if "-" in name and letters >= enough and not split.is_joined else None
    if is_baited or letters >= enough:
        return Level.DANGER
    return Level.WARNING if letters >= _DANGER_FROM[Likeness.STUMBLE] else None


def _is_sister(name: str, other: str) -> bool:
    """Whether only an abbreviation differs, as between `tu-berlin` and `fu-berlin`."""
    ours, theirs = name.split("-"), other.split("-")
    return len(ours) == len(theirs) > 1 and all(
        our == their or (len(our) <= 3 and our != "uni")
        for our, their in zip(ours, theirs, strict=True)
    )
