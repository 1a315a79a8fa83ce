"""A trace as pages and summaries show it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

import urlcore
from shortener import fetcher
from shortener.links.destinations import page_findings, site_name
from urlcore import Finding, FindingKind, Level, Url

VIA_LABELS = {
    "start": _("Start"),
    "redirect": _("Redirect"),
    "refresh": _("Refresh header"),
    "meta-refresh": _("Refresh in the page"),
    "script": _("Script in the page"),
    "frame": _("Frame that fills the page"),
}
_ENDS_IN_WRAPPER = _(
    "We could not see further: the last page only passes visitors on, and we did not request "
    "the address inside it."
)
_IN_BROWSER = _(
    "We opened the link in a browser and ran its scripts. The last page stayed for the few "
    "seconds that we watched it."
)
ENDS_ELSEWHERE = FindingKind("browser-ends-elsewhere", Level.WARNING, summary=None)
_ENDS_ELSEWHERE_MESSAGE = _(
    "Our browser ended at %(browser)s, but our check without scripts ended at %(plain)s. Either a "
    "script sends visitors on, or the site shows checkers something else, which is called cloaking."
)


def trace_from(stored: Mapping[str, Any]) -> fetcher.Trace:
    return fetcher.Trace(
        hops=tuple(fetcher.Hop(**hop) for hop in stored["hops"]),
        outcome=fetcher.Outcome(stored["outcome"]),
        reason=stored["reason"],
        title=stored["title"],
        obstacle=stored["obstacle"],
        download=stored["download"] and fetcher.Download(**stored["download"]),
        # Browser traces of earlier releases have no such key.
        page=urlcore.PageFacts.from_dict(stored["page"]) if stored.get("page") else None,
    )


@dataclass(frozen=True)
class ShownHop:
    url: Url
    status: int | None
    via: str

    @property
    def via_label(self) -> str:
        return str(VIA_LABELS[self.via])


@dataclass(frozen=True)
class ShownTrace:
    found: fetcher.Trace
    checked_at: datetime | None = None
    # Whether we left out what lies behind one of our own links that is hidden now.
    is_cut: bool = False
    # For a trace by the browser, the plain trace of the same address.
    plain: "ShownTrace | None" = None

    @property
    def by_browser(self) -> bool:
        return self.plain is not None

    @cached_property
    def hops(self) -> list[ShownHop]:
        return [ShownHop(urlcore.parse(hop.url), hop.status, hop.via) for hop in self.found.hops]

    @property
    def complete(self) -> bool:
        return self.found.complete and not self._doubt

    @property
    def explanation(self) -> str:
        found = self.found
        if found.complete and self._doubt:
            return self._doubt
        if found.complete and self.by_browser:
            return str(_IN_BROWSER)
        return fetcher.explain(found.outcome, found.reason, found.obstacle)

    @property
    def title(self) -> str:
        return urlcore.visible(self.found.title)

    @property
    def download(self) -> fetcher.Download | None:
        return self.found.download

    @property
    def download_finding(self) -> Finding | None:
        file = self.download
        return urlcore.executable_file(file.name, file.type) if file else None

    @property
    def findings(self) -> list[Finding]:
        """What the trace shows beyond its addresses."""
        plain_download = self.plain.download_finding if self.plain else None
        others = filter(None, [self.download_finding, plain_download, self._ends_elsewhere])
        traces = filter(None, [self.plain, self])
        pages = [(each.hops[-1].url, each.found.page) for each in traces if each.found.page]
        return [*others, *page_findings(pages)]

    @property
    def end(self) -> Url:
        return self.plain.end if self.plain and self._stopped_short else self.hops[-1].url

    @property
    def saw_more(self) -> bool:
        """Whether the browser's trace says more about the last page than the plain one."""
        if self.plain is None or self._stopped_short:
            return False
        has_other_form = self.found.page not in (None, self.plain.found.page)
        return has_other_form or not (self.plain.found.complete and self.plain.end == self.end)

    @property
    def _stopped_short(self) -> bool:
        """Whether the browser merely gave up somewhere on the way that the plain trace took."""
        if not self.plain or self.plain.found.was_off:
            return False
        last = self.found.hops[-1]
        statuses = {hop.url: hop.status for hop in self.plain.found.hops}
        asks = self.found.page or self.found.obstacle == "sign-in"
        if last.url not in statuses or self.found.complete or asks:
            return False
        # A page for the browser, where the plain trace got a redirect or an error, is news too.
        return last.status != 200 or statuses[last.url] == 200

    @property
    def _ends_elsewhere(self) -> Finding | None:
        plain = self.plain
        if not plain or plain.found.was_off or not (self.end.host and plain.end.host):
            return None
        sites = {"browser": site_name(self.end), "plain": site_name(plain.end)}
        if sites["browser"] == sites["plain"]:
            return None
        return ENDS_ELSEWHERE.finding(str(_ENDS_ELSEWHERE_MESSAGE) % sites)

    @property
    def _doubt(self) -> str:
        """Why a page that the fetcher took for the end may not be the end."""
        return str(_ENDS_IN_WRAPPER) if urlcore.unwrap(self.hops[-1].url) else ""
