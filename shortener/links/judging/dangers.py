"""Which findings put a warning on a link. `Link.dangers` holds each of them as "code:host"."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from django.conf import settings
from django.utils.translation import gettext_lazy as _

import urlcore
from shortener.links.models import Link
from urlcore import Finding, FindingKind, Level, PageFacts, Policy, Url

# Every finding of the level "danger" warns. So do imitations and the following, although the checks
# call them warnings. Honest addresses get them too, so allow rules lift imitations and programs.
PROGRAM_IN_ADDRESS = "executable-download"
PROGRAM_IN_TRACE = "executable-file"
CARRIES_BLOCKED = "carries-blocked-address"
# An allow rule lifts this danger too, since an organisation may have its sign-in page hosted.
IMITATED_PAGE = "imitated-page"

_IMITATES = _("It passes a site whose name imitates another.")
_DECEIVES = _("It passes an address that looks deceptive.")
_IS_PROGRAM = _("It leads to a file that can run as a program.")
_CARRIES_BLOCKED = FindingKind(CARRIES_BLOCKED, Level.WARNING, summary=None)


def carries_blocked_finding() -> Finding:
    message = _("It carries an address that this service blocks, and may lead there.")
    return _CARRIES_BLOCKED.finding(str(message))


def dangers_in(chain: Sequence[Url], policy: Policy) -> set[str]:
    """The findings of the level "danger". One about a wrapped address has its wrapper's host."""
    dangers, wrapped = set(), set()
    for url in chain:
        if url not in wrapped:
            wrapped.update(inside := urlcore.unwrap_all(url))
            findings = _findings_at(url.href if inside else _origin(url), policy)
            dangers |= {f"{code}:{url.host}" for code, level in findings if level == Level.DANGER}
    return dangers


def imitations_in(chain: Sequence[Url], policy: Policy) -> Iterator[tuple[str, Url]]:
    """Each with the address at which it was found."""
    for url in chain:
        for code, _level in _findings_at(_origin(url), policy):
            if FindingKind.of(code).is_imitation:
                yield f"{code}:{url.host}", url


def programs_in(
    chain: Sequence[Url], downloads: Iterable[dict[str, str]]
) -> Iterator[tuple[str, Url]]:
    """Each with its address. They name the site, because mirrors take turns to serve a file."""
    for url in filter(urlcore.executable_download, chain):
        yield f"{PROGRAM_IN_ADDRESS}:{url.site or url.host}", url
    for file in downloads:
        if urlcore.executable_file(file["name"], file["type"]):
            url = urlcore.parse(file["url"])
            yield f"{PROGRAM_IN_TRACE}:{url.site or url.host}", url


def imitated_page(url: Url, facts: PageFacts, policy: Policy) -> Finding | None:
    return urlcore.imitated_page(url, facts, policy, issuer=settings.PLAINLINK_OIDC_ISSUER)


def copies_among(
    pages: Iterable[tuple[Url, PageFacts]], policy: Policy
) -> Iterator[tuple[str, Url]]:
    """Each with its address."""
    for url, facts in pages:
        if imitated_page(url, facts, policy):
            yield f"{IMITATED_PAGE}:{url.host}", url


def blocked_among(carried: Sequence[Url], is_blocked: Callable[[Url], bool]) -> set[str]:
    return {f"{CARRIES_BLOCKED}:{url.host}" for url in carried if is_blocked(url)}


def warning_causes(link: Link) -> list[Finding]:
    """Why a link has its warning, in words that quote no address.

    Pages prefer the checks' own findings, but an edit or a failed trace can leave them without.
    """
    causes = []
    for code in sorted({danger.partition(":")[0] for danger in link.unapproved_dangers}):
        if FindingKind.of(code).is_imitation:
            causes.append(Finding(code, Level.WARNING, str(_IMITATES)))
        elif code in (PROGRAM_IN_ADDRESS, PROGRAM_IN_TRACE):
            causes.append(Finding(PROGRAM_IN_ADDRESS, Level.WARNING, str(_IS_PROGRAM)))
        elif code == CARRIES_BLOCKED:
            causes.append(carries_blocked_finding())
        elif code == IMITATED_PAGE:
            causes += urlcore.without_quotes([Finding(code, Level.DANGER, "")])
        else:
            causes.append(Finding(code, Level.DANGER, str(_DECEIVES)))
    return causes


def _origin(url: Url) -> str:
    """The address without its path, which may carry others that are no part of the chain.

    Imports name the same origins again and again, so their findings come from the cache.
    """
    path_at = url.href.find("/", len(url.scheme) + 3)
    return url.href[: path_at + 1] if url.host and path_at > 0 else url.href


@lru_cache(maxsize=4096)
def _findings_at(address: str, policy: Policy) -> frozenset[tuple[str, Level]]:
    findings = urlcore.analyze(address, policy=policy).findings
    return frozenset((each.code, each.level) for each in findings)
