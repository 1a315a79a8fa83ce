"""Everything we can say about any address. The page, the API and the command all show this."""

from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.conf import settings

import urlcore
from shortener.accounts.actors import Actor
from shortener.links.destinations import findings_for, policy
from shortener.moderation import ratelimits
from shortener.moderation.screening import block_notice
from shortener.preview import following
from shortener.preview.chains import Chain, chain_of
from shortener.preview.fetcher import Outcome
from urlcore import Finding, Url


@dataclass(frozen=True)
class Expansion:
    analysis: urlcore.Analysis
    # The addresses inside wrappers, outermost first.
    layers: list[Url]
    chain: Chain | None
    block_notice: str | None

    @property
    def url(self) -> Url | None:
        return self.analysis.url

    @property
    def findings(self) -> list[Finding]:
        return [*(self.chain.later_dangers if self.chain else []), *self.analysis.findings]

    @property
    def layers_with_findings(self) -> list[tuple[Url, list[Finding]]]:
        return [(layer, findings_for(layer.href)) for layer in self.layers]

    @property
    def is_dangerous(self) -> bool:
        return bool(self.block_notice) or any(each.level == "danger" for each in self.findings)

    @property
    def onward(self) -> Url | None:
        return onward(self.url, self.chain) if self.url else None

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
            "unwrapped": [layer.href for layer in self.layers],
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
        return Expansion(analysis, [], None, None)
    chain = None
    passed = [analysis.url]
    if follow:
        ratelimits.spend(ratelimits.FOLLOW, by)
        following.release_connection()
        found = async_to_sync(following.follow)(analysis.url)
        chain = chain_of(found.hops, found.outcome, found.reason, found.title)
        passed = [hop.url for hop in chain.hops]
    inner = [layer for url in passed for layer in urlcore.unwrap_all(url)]
    return Expansion(
        analysis, urlcore.unwrap_all(analysis.url), chain, block_notice(passed + inner)
    )


def onward(url: Url, chain: Chain | None) -> Url | None:
    """The furthest address known to lie beyond `url`, through redirects and wrappers."""
    last = chain.last if chain else url
    furthest = [last, *urlcore.unwrap_all(last)][-1]
    return None if furthest == url else furthest


def _findings_json(findings: list[Finding]) -> list[dict[str, str]]:
    return [{"code": each.code, "level": each.level, "message": each.message} for each in findings]
