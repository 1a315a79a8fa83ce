"""Why a parsed address cannot be a destination."""

import re

from urlcore.characters import excerpt
from urlcore.errors import InvalidUrl
from urlcore.findings import FindingKind, Level
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.parsing import forbidden_in_host, try_parse
from urlcore.policy import DANGEROUS_SCHEMES, MAX_LENGTH, Policy
from urlcore.url import SPECIAL_SCHEMES, Url

_NOT_ALLOWED_IN_DNS = re.compile(r"[^a-z0-9_.-]")


def too_long() -> InvalidUrl:
    message = _(
        "This address is too long. The limit is %(limit)d characters, counted after special"
        " characters have been encoded."
    )
    return InvalidUrl("too-long", message % {"limit": MAX_LENGTH})


def several_urls() -> InvalidUrl:
    return InvalidUrl(
        "several-urls", _("This looks like more than one address. Enter one at a time.")
    )


def host_too_long() -> InvalidUrl:
    return InvalidUrl("invalid-host", _("The host name is too long. The limit is 253 characters."))


DANGEROUS_SCHEME = FindingKind(
    "dangerous-scheme",
    Level.DANGER,
    gettext_noop("It leads to a kind of address that can run code or open files."),
)


def dangerous(scheme: str) -> InvalidUrl:
    if scheme in ("javascript", "vbscript"):
        message = _("A “%(scheme)s:” address is a program that runs when opened, not a web page.")
    elif scheme == "data":
        message = _("A “%(scheme)s:” address carries its own content and can pose as any site.")
    else:
        message = _("A “%(scheme)s:” address reaches into the visitor's own computer or browser.")
    return InvalidUrl(DANGEROUS_SCHEME.code, message % {"scheme": scheme})


CREDENTIALS = FindingKind(
    "credentials",
    Level.DANGER,
    gettext_noop("The address has a user name or password, which can disguise it."),
)


def credentials(url: Url) -> InvalidUrl:
    message = _(
        "This address leads to %(host)s. Everything before the @ is a user name or password,"
        " which can disguise a link or give away a secret. To share the address, leave that out."
    )
    return InvalidUrl(CREDENTIALS.code, message % {"host": excerpt(url.display_host, 253)})


def refusal(url: Url, policy: Policy) -> InvalidUrl | None:
    """The first reason, if any, why `policy` does not accept `url`."""
    if url.scheme in DANGEROUS_SCHEMES:
        return dangerous(url.scheme)
    if len(url.href) > MAX_LENGTH:
        return too_long()
    if url.scheme not in policy.schemes:
        return _scheme_not_allowed(url, policy)
    if url.username or url.password:
        return credentials(url)
    if url.scheme in SPECIAL_SCHEMES and (problem := _dns_problem(url.host)):
        return InvalidUrl("invalid-host", problem)
    return None if policy.allow_private else private_host(url)


PRIVATE_HOST = FindingKind(
    "private-host", Level.WARNING, gettext_noop("It leads into a private network.")
)


def private_host(url: Url) -> InvalidUrl | None:
    if url.scheme not in SPECIAL_SCHEMES:
        # In `notesapp://open`, the single word names an action and not a computer.
        if url.host.isalpha() and url.host.lower() != "localhost":
            return None
        # With these schemes the parser leaves the host as written, but an app will read `0x7f.1` as
        # an IP address. Parse it as an http host to see the same.
        url = try_parse(f"http://{url.host}") or url
    if not url.is_private:
        return None
    message = _(
        "%(host)s is not on the public internet. It leads into each visitor's own computer or"
        " network, or nowhere."
    )
    return InvalidUrl(PRIVATE_HOST.code, message % {"host": excerpt(url.display_host)})


def _scheme_not_allowed(url: Url, policy: Policy) -> InvalidUrl:
    message = _("Addresses that start with “%(scheme)s:” are not accepted here, only: %(allowed)s.")
    allowed = ", ".join(sorted(policy.schemes - DANGEROUS_SCHEMES))
    return InvalidUrl(
        "scheme-not-allowed", message % {"scheme": excerpt(url.scheme, 40), "allowed": allowed}
    )


def _dns_problem(host: str) -> str | None:
    """Browsers parse some names that no name server can answer for."""
    if host.startswith("["):
        return None
    name = host.removesuffix(".")
    if len(name) > 253:
        return host_too_long().message
    labels = name.split(".")
    if "" in labels:
        return _("The host name “%(host)s” has a dot too many.") % {"host": host}
    if max(map(len, labels)) > 63:
        return _("Part of the host name is too long. The limit is 63 characters between two dots.")
    if match := _NOT_ALLOWED_IN_DNS.search(name):
        return forbidden_in_host(host, match[0])
    return None
