"""A trace as pages and summaries show it."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext_lazy as _

import urlcore
from shortener import fetcher
from urlcore import Finding, Url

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
_BY_OLDER_RULES = _("We reached a page, but did not yet check whether it sends visitors further.")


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
    by_older_rules: bool = False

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
    def _doubt(self) -> str:
        """Why a page that the fetcher took for the end may not be the end."""
        if urlcore.unwrap(self.hops[-1].url):
            return str(_ENDS_IN_WRAPPER)
        return str(_BY_OLDER_RULES) if self.by_older_rules else ""
