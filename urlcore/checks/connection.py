"""Findings about the scheme and the port."""

from urlcore.findings import Finding, FindingKind, Level
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import Url

UNENCRYPTED = FindingKind(
    "unencrypted", Level.NOTE, gettext_noop("The connection is not encrypted.")
)


def unencrypted(url: Url) -> Finding | None:
    if url.scheme not in ("http", "ws", "ftp", "telnet"):
        return None
    message = _("The connection is not encrypted, so others on the way can read or change it.")
    return UNENCRYPTED.finding(message)


UNUSUAL_PORT = FindingKind("unusual-port", Level.NOTE, gettext_noop("It uses an unusual port."))


def unusual_port(url: Url) -> Finding | None:
    """The parser drops a default port, so one that remains was chosen."""
    if url.port is None:
        return None
    message = _("It uses port %(port)d instead of the usual one. Some networks block that.")
    return UNUSUAL_PORT.finding(message % {"port": url.port})


CHECKS = (unencrypted, unusual_port)
