"""The finding about short links of other services."""

from urlcore.findings import Finding, FindingKind, Level
from urlcore.host_lists import (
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
    starts = tuple(path for each in patterns_for(url) for path in SHORTENERS.get(each, ()))
    if "" in starts:
        message = _("%(host)s is a link shortener, so this address hides where it ends.")
    elif (starts and server_path(url).startswith(starts)) or hides_address(url):
        message = _("This kind of link at %(host)s hides where it ends, as a short link does.")
    else:
        return None
    return SHORTENER_HOST.finding(message % {"host": bare_host(url)})


CHECKS = (shortener_host,)
