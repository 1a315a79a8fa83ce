"""This service's own addresses. They come from the settings, never from a request."""

import posixpath
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from django.conf import settings
from django.urls import get_script_prefix

import urlcore
from urlcore import Url


def absolute(path: str, under: str = "") -> str:
    """The public address of a path that `reverse` gave, in a request, a command or a job.

    It starts with `under`, or else with our main address.
    """
    # Django keeps the path prefix per thread, so `reverse` omits it in a thread that ran neither
    # `django.setup()` nor a request. Remove it if present, since PLAINLINK_URL includes it.
    return f"{under or settings.PLAINLINK_URL}/{path.removeprefix(get_script_prefix())}"


def own_path(url: Url) -> str | None:
    """What follows our main address or an alias in `url`. For all domains, use `Domains.locate`."""
    return path_under(url, [settings.PLAINLINK_URL, *settings.PLAINLINK_ALIASES])


def path_under(url: Url, addresses: Iterable[str], main: str = "") -> str | None:
    """What follows one of these addresses of ours in `url`, decoded; None if it leads elsewhere."""
    server, path = _server(url), unquote(url.path)
    prefixes = [prefix for own, prefix in map(_server_and_prefix, addresses) if own == server]
    if "/" in prefixes:
        # A host without a path answers under the main prefix too, since pages link there.
        prefixes.append(_server_and_prefix(main or settings.PLAINLINK_URL)[1])
    # A proxy may merge slashes and resolve escaped dot segments before it passes a path on.
    for spelling in (path, posixpath.normpath("/" + path.lstrip("/"))):
        for prefix in sorted(prefixes, key=len, reverse=True):
            if f"{spelling}/".startswith(prefix):
                return spelling[len(prefix) :]
    return None


@cache
def _server_and_prefix(address: str) -> tuple[tuple[str, int | None], str]:
    url = urlcore.parse(f"{address}/")
    return _server(url), url.path


def _server(url: Url) -> tuple[str, int | None]:
    host = (url.host or "").rstrip(".")
    if url.ip is not None:
        ip = urlcore.plain_address(url.ip)
        host = "localhost" if str(ip) in ("127.0.0.1", "::1") or ip.is_unspecified else str(ip)
    # The port counts only for a private host, since one such machine often runs several unrelated
    # services. A public host is ours on any port.
    return host, url.effective_port if url.is_private else None
