"""The check that a link's visible text names the site to which it leads."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

import urlcore
from shortener.links.destinations import policy, site_name, worst_first
from shortener.preview.assessment import Assessment
from shortener.screening.rulebook import with_wrapped
from urlcore import Finding, Level, Url

MAX_NAMED = 5


@dataclass(frozen=True)
class Mismatch:
    finding: Finding
    # Enough of the text to give this finding again. Forms pass it on to the next page.
    named: list[str]

    def added_to(self, assessment: Assessment) -> Assessment:
        return replace(assessment, findings=worst_first([self.finding, *assessment.findings]))


def link_text_mismatch(assessment: Assessment, shown: Iterable[Url]) -> Mismatch | None:
    """`shown` are the addresses in the texts of all the links to this one target."""
    if (end := assessment.end) is None:
        return None
    # The text of a short link of ours, or of a wrapper, may repeat that very address.
    named = [
        with_wrapped(url)[-1] for url in shown if url not in (assessment.start, *assessment.wrapped)
    ]
    others = [url for url in named if url.host and site_name(url) != site_name(end)]
    if not others:
        return None
    trusted = [url for url in others if _borrows_trust(url, end)]
    by_site: dict[str, str] = {}
    for url in trusted + others:
        if len(by_site) < MAX_NAMED:
            by_site.setdefault(url.display_site, f"{url.scheme}://{url.host}")
    message = _("The link's text names %(named)s, but the link leads to %(site)s.") % {
        "named": ", ".join(by_site),
        "site": end.display_site if end.host else f"{end.scheme}:",
    }
    level = Level.DANGER if trusted else Level.WARNING
    return Mismatch(Finding("link-text-mismatch", level, message), list(by_site.values()))


def _borrows_trust(named: Url, end: Url) -> bool:
    if _is_protected(named):
        return not _is_protected(end)
    # A name that is spelt with look-alike letters reads as the one that it imitates.
    if any(each.code == "lookalike-host" for each in urlcore.analyze(named.href).findings):
        return True
    # A brand may lead from `amazon.com` to its own `amazon.de`.
    is_same_name = site_name(named).partition(".")[0] == site_name(end).partition(".")[0]
    is_own = is_same_name and urlcore.belongs_to_a_brand(end.host)
    return urlcore.belongs_to_a_brand(named.host) and not (
        is_own and not urlcore.is_shared_host(end)
    )


def _is_protected(url: Url) -> bool:
    host = f".{url.host.removesuffix('.')}"
    return any(host.endswith(f".{site}") for site in policy().protected_sites)
