"""A traced chain, ready to be shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

import urlcore
from shortener import fetcher
from shortener.links.destinations import findings_for
from urlcore import Finding, Url

VIA_LABELS = {
    "start": _("Start"),
    "redirect": _("Redirect"),
    "refresh": _("Refresh header"),
    "meta-refresh": _("Refresh in the page"),
}


@dataclass(frozen=True)
class ShownHop:
    url: Url
    status: int | None
    via: str
    findings: list[Finding]

    @property
    def via_label(self) -> str:
        return str(VIA_LABELS[self.via])


@dataclass(frozen=True)
class Chain:
    hops: list[ShownHop]
    outcome: str
    explanation: str
    title: str

    @property
    def arrived(self) -> bool:
        return self.outcome == fetcher.Outcome.ARRIVED

    @property
    def last(self) -> Url:
        return self.hops[-1].url

    @property
    def has_later_warnings(self) -> bool:
        return any(each.level != "note" for hop in self.hops[1:] for each in hop.findings)

    @property
    def later_dangers(self) -> list[Finding]:
        """What a look at the first address alone would miss."""
        message = _("On the way: %(finding)s")
        dangers = [each for hop in self.hops[1:] for each in hop.findings if each.level == "danger"]
        return [
            Finding(each.code, each.level, message % {"finding": each.message})
            for each in dict.fromkeys(dangers)
        ]


def chain_of(hops: Iterable[fetcher.Hop], outcome: str, reason: str, title: str) -> Chain:
    shown = [
        ShownHop(urlcore.parse(hop.url), hop.status, hop.via, findings_for(hop.url)) for hop in hops
    ]
    return Chain(shown, outcome, fetcher.explain(outcome, reason), urlcore.visible(title))
