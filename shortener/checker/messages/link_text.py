"""The check that a link's visible text names the site to which it leads."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

import urlcore
from shortener.links.destinations import policy, site_name, worst_first
from shortener.preview.assessment import Assessment
from shortener.screening.rulebook import with_wrapped
from urlcore import Finding, Level, Url

CODE = "link-text-mismatch"
MAX_NAMED = 5


@dataclass(frozen=True)
class Mismatch:
    # One address for each site that the text names.
    shown: list[Url]
    # Where the link leads by its address alone.
    target: Url

    @property
    def named(self) -> list[str]:
        """Enough of the text to give the finding again. Forms pass it on to the next page."""
        return [f"{url.scheme}://{url.host}" for url in self.shown]

    def added_to(self, assessment: Assessment) -> Assessment:
        """Following a link cannot undo the finding, since any site can send us to the named one.

        A click counter is the exception: it is the site behind it that the text must name.
        """
        if urlcore.counts_clicks(self.target):
            finding = _behind_counter(self.shown, self.target, assessment)
        else:
            finding = _finding(self.shown, self.target)
        if finding is None:
            return assessment
        return replace(assessment, findings=worst_first([finding, *assessment.findings]))


def link_text_mismatch(assessment: Assessment, shown: Iterable[Url]) -> Mismatch | None:
    """`shown` are the addresses in the texts of all the links to this one target."""
    if (end := assessment.end) is None:
        return None
    # The text of a short link of ours, or of a wrapper, may repeat that very address.
    named = [
        with_wrapped(url)[-1] for url in shown if url not in (assessment.start, *assessment.wrapped)
    ]
    by_site: dict[str, Url] = {}
    for url in sorted(_elsewhere(named, end), key=lambda url: not _borrows_trust(url, end)):
        if len(by_site) < MAX_NAMED:
            by_site.setdefault(url.display_site, url)
    return Mismatch(list(by_site.values()), end) if by_site else None


def _elsewhere(named: list[Url], end: Url) -> list[Url]:
    return [url for url in named if url.host and site_name(url) != site_name(end)]


def _finding(named: list[Url], end: Url) -> Finding | None:
    if not (others := _elsewhere(named, end)):
        return None
    message = _("The link's text names %(named)s, but the link leads to %(site)s.")
    is_danger = any(_borrows_trust(url, end) for url in others)
    return Finding(
        CODE, Level.DANGER if is_danger else Level.WARNING, message % _names(others, end)
    )


def _behind_counter(named: list[Url], counter: Url, assessment: Assessment) -> Finding | None:
    hops = [with_wrapped(hop.url)[-1] for hop in assessment.trace.hops] if assessment.trace else []
    sites = [url for url in hops if not urlcore.shortener_host(url)]
    if not sites or assessment.end is None:
        message = _(
            "The link's text names %(named)s, but the link goes to %(site)s, which counts clicks "
            "and passes visitors on. Follow it to see where it ends."
        )
        if assessment.trace:
            message = _(
                "The link's text names %(named)s, but the link goes to %(site)s, and we could not "
                "see which site it passes visitors on to."
            )
        level = Level.DANGER if any(map(_is_lookalike, named)) else Level.WARNING
        return Finding(CODE, level, message % _names(named, counter))
    first, end = sites[0], assessment.end
    # The named site may itself lead on to a brand's, as `twitter.com` does to `x.com`.
    if not _elsewhere(named, first) and _is_a_brands_own(end):
        return None
    if finding := _finding(named, end):
        return finding
    # The site in between may send other visitors elsewhere.
    detour = _finding(named, first)
    return detour and replace(detour, level=Level.WARNING)


def _names(named: list[Url], end: Url) -> dict[str, str]:
    return {
        "named": ", ".join(url.display_site for url in named),
        "site": end.display_site if end.host else f"{end.scheme}:",
    }


def _borrows_trust(named: Url, end: Url) -> bool:
    if _is_protected(named):
        return not _is_protected(end)
    if _is_lookalike(named):
        return True
    # A brand may lead from `amazon.com` to its own `amazon.de`.
    is_same_name = site_name(named).partition(".")[0] == site_name(end).partition(".")[0]
    return urlcore.belongs_to_a_brand(named.host) and not (is_same_name and _is_a_brands_own(end))


def _is_lookalike(url: Url) -> bool:
    """A name that is spelt with look-alike letters reads as the one that it imitates."""
    return any(each.code == "lookalike-host" for each in urlcore.analyze(url.href).findings)


def _is_a_brands_own(url: Url) -> bool:
    return urlcore.belongs_to_a_brand(url.host) and not urlcore.is_shared_host(url)


def _is_protected(url: Url) -> bool:
    host = f".{url.host.removesuffix('.')}"
    return any(host.endswith(f".{site}") for site in policy().protected_sites)
