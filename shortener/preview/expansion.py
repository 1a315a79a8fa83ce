"""Everything we can say about any address. The page, the API and the command all show this."""

from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.conf import settings
from django.utils.translation import gettext as _

import urlcore
from shortener.fetcher import Outcome
from shortener.identity.actors import Actor
from shortener.links.destinations import findings_for, policy
from shortener.links.lookup import find_link, slug_at
from shortener.links.models import Link
from shortener.links.owners.access import may_see_destination
from shortener.links.status import Status
from shortener.preview import following
from shortener.preview.chains import Chain, chain_of
from shortener.screening import ratelimits
from shortener.screening.rulebook import block_notice
from urlcore import Finding, Level, Url


@dataclass(frozen=True)
class Expansion:
    analysis: urlcore.Analysis
    # The addresses inside wrappers and our own short links, outermost first.
    wrapped: list[Url]
    chain: Chain | None
    block_notice: str | None
    # What we know of our own short links on the way.
    own_warnings: list[Finding]

    @property
    def url(self) -> Url | None:
        return self.analysis.url

    @property
    def findings(self) -> list[Finding]:
        later = self.chain.later_dangers if self.chain else []
        return [*self.own_warnings, *later, *self.analysis.findings]

    @property
    def wrapped_with_findings(self) -> list[tuple[Url, list[Finding]]]:
        return [(inner, findings_for(inner.href)) for inner in self.wrapped]

    @property
    def is_dangerous(self) -> bool:
        return bool(self.block_notice) or any(each.level == "danger" for each in self.findings)

    @property
    def onward(self) -> Url | None:
        if self.url and self.chain:
            return onward(self.url, self.chain)
        return self.wrapped[-1] if self.wrapped else None

    @property
    def can_follow(self) -> bool:
        is_web = self.url is not None and self.url.scheme in ("http", "https")
        return is_web and not settings.PLAINLINK_FETCH.is_off

    def as_json(self) -> dict[str, object]:
        hops = self.chain.hops if self.chain else []
        final = self.chain.last if self.chain else self.onward or self.url
        return {
            "url": self.url and self.url.href,
            "site": self.url and self.url.site,
            "findings": _findings_json(self.findings),
            "block_notice": self.block_notice,
            "unwrapped": [inner.href for inner in self.wrapped],
            "hops": [
                {
                    "url": hop.url.href,
                    "status": hop.status,
                    "via": hop.via,
                    "findings": _findings_json(hop.findings),
                }
                for hop in hops
            ],
            "final_url": final and final.href,
            "outcome": self.chain.outcome if self.chain else Outcome.NOT_FOLLOWED,
            "explanation": self.chain and self.chain.explanation,
            "title": self.chain and self.chain.title,
        }


def expand(text: str, *, by: Actor, base: str = "", follow: bool = False) -> Expansion:
    """Only `follow` uses the network, and only it can raise a `Refusal`: `rate-limited`."""
    analysis = urlcore.analyze(text, base.strip() or None, policy())
    if analysis.url is None:
        return Expansion(analysis, [], None, None, [])
    chain = None
    passed = [analysis.url]
    if follow:
        ratelimits.spend(ratelimits.FOLLOW, by)
        following.release_connection()
        found = async_to_sync(following.follow)(analysis.url)
        chain = chain_of(found.hops, found.outcome, found.reason, found.title)
        passed = [hop.url for hop in chain.hops]
    wrapped, ours = _look_inside(analysis.url)
    ours += [link for url in passed[1:] for link in _look_inside(url)[1]]
    notice = block_notice(passed + wrapped)
    if any(link.status == Status.BLOCKED for link in ours):
        notice = _("This leads to one of our own short links, which is blocked.")
    warnings = [finding for link in ours for finding in _warnings_on(link)]
    return Expansion(analysis, wrapped, chain, notice, warnings)


def _look_inside(url: Url) -> tuple[list[Url], list[Link]]:
    """What wrappers and our own short links hold, and those links. It needs no network."""
    wrapped, ours = urlcore.unwrap_all(url), []
    slug = slug_at([url, *wrapped][-1])
    if slug and (link := find_link(slug)):
        ours.append(link)
        if may_see_destination(Actor(), link) and link.destination:
            wrapped += [link.destination, *urlcore.unwrap_all(link.destination)]
    return wrapped, ours


def _warnings_on(link: Link) -> list[Finding]:
    if link.status != Status.WARNED:
        return []
    message = _("This leads to one of our own short links, which carries a warning.")
    dangers = [each for each in findings_for(link.url) if each.level == Level.DANGER]
    return [Finding("warned-link", Level.DANGER, message), *dangers]


def onward(url: Url, chain: Chain | None) -> Url | None:
    """The furthest address known to lie beyond `url`, through redirects and wrappers."""
    last = chain.last if chain else url
    furthest = [last, *urlcore.unwrap_all(last)][-1]
    return None if furthest == url else furthest


def _findings_json(findings: list[Finding]) -> list[dict[str, str]]:
    return [{"code": each.code, "level": each.level, "message": each.message} for each in findings]
