"""This service's own addresses. They come from the settings, never from a request."""

from functools import cache
from urllib.parse import quote, unquote, urlsplit

from django.conf import settings

import urlcore
from urlcore import Url

DEFAULT_PORTS = {"http": 80, "https": 443}


def short_url(slug: str) -> str:
    return f"{settings.PLAINLINK_URL}/{quote(slug)}"


def absolute(path: str) -> str:
    """The public address of a path that `reverse` gave inside a request."""
    return urlsplit(settings.PLAINLINK_URL)._replace(path=path).geturl()


def own_path(url: Url) -> str | None:
    """What follows our own address in `url`, decoded; None if `url` leads elsewhere."""
    for address in (settings.PLAINLINK_URL, *settings.PLAINLINK_ALIASES):
        server, prefix = _server_and_prefix(address)
        if _server(url) == server:
            path = unquote(url.path)
            if f"{path}/".startswith(prefix):
                return path[len(prefix) :]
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
    # One private machine often runs several unrelated services.
    return host, (url.port or DEFAULT_PORTS.get(url.scheme)) if url.is_private else None
