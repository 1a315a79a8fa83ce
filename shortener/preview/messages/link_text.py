"""The check that a link's visible text names the site to which it leads."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

import urlcore
from shortener.links.destinations import policy, site_name
from shortener.preview.verdict import ChainVerdict
from shortener.screening.rulebook import with_wrapped
from urlcore import Finding, Level, Url

MAX_NAMED = 5


def link_text_mismatch(verdict: ChainVerdict, shown: Iterable[Url]) -> Finding | None:
    """`shown` are the addresses in the texts of all the links to this one target."""
    if (end := verdict.end) is None:
        return None
    # The text of a short link of ours, or of a wrapper, may repeat that very address.
    named = [with_wrapped(url)[-1] for url in shown if url not in (verdict.start, *verdict.wrapped)]
    others = [url for url in named if url.host and site_name(url) != site_name(end)]
    if not others:
        return None
    trusted = [url for url in others if _borrows_trust(url, end)]
    sites = list(dict.fromkeys(url.display_site for url in trusted + others))
    message = _("The link's text names %(named)s, but the link leads to %(site)s.") % {
        "named": ", ".join(sites[:MAX_NAMED]),
        "site": end.display_site if end.host else f"{end.scheme}:",
    }
    return Finding("link-text-mismatch", Level.DANGER if trusted else Level.WARNING, message)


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
