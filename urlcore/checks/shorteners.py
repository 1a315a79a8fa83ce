"""The finding about short links of other services."""

from urlcore.findings import Finding, FindingKind, Level
from urlcore.host_lists import (
    CLICK_COUNTERS,
    CLOSED_SHORTENERS,
    SHORTENERS,
    bare_host,
    patterns_for,
    server_path,
)
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url
from urlcore.wrappers import hides_address

SHORTENER_HOST = FindingKind(
    "shortener-host", Level.WARNING, gettext_noop("It passes through another link shortener.")
)


def shortener_host(url: Url) -> Finding | None:
    """Warn about a short link, but not about a shortener's home page, which hides no address."""
    if url.path in ("", "/") and not url.query:
        return None
    if _is_listed(url, CLOSED_SHORTENERS):
        message = _(
            "This short link does not say where it ends, but only the owner of %(host)s decides "
            "where it can lead."
        )
        return SHORTENER_HOST.finding(message % {"host": bare_host(url)}, Level.NOTE)
    if any("" in SHORTENERS.get(each, ()) for each in patterns_for(url)):
        message = _("%(host)s is a link shortener, so this address hides where it ends.")
    elif _is_listed(url, SHORTENERS) or hides_address(url):
        message = _("This kind of link at %(host)s hides where it ends, as a short link does.")
    else:
        return None
    return SHORTENER_HOST.finding(message % {"host": bare_host(url)})


def counts_clicks(url: Url) -> bool:
    """Whether honest senders put such a short link behind the name of the site it leads to."""
    return _is_listed(url, CLICK_COUNTERS) or _is_listed(url, CLOSED_SHORTENERS)


def _is_listed(url: Url, paths_by_host: dict[str, list[str]]) -> bool:
    starts = tuple(path for each in patterns_for(url) for path in paths_by_host.get(each, ()))
    return bool(starts) and server_path(url).startswith(starts)


CHECKS = (shortener_host,)
