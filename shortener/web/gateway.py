"""What must happen to a request before Django reads it: proxies, paths and size limits."""

import ipaddress
import logging
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation

from shortener.web import forked

Scope = MutableMapping[str, Any]
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[..., Awaitable[None]]

MAX_HEADER_BYTES = 64 * 1024
MAX_LANGUAGE_BYTES = 200
MAX_BODY_BYTES = 1024 * 1024
# Anyone may have a message checked, which can be a phone's photo or a mail that holds one.
MAX_MESSAGE_BYTES = 25 * 1024 * 1024
MAX_API_MESSAGE_BYTES = 16 * 1024 * 1024
MAX_UPLOAD_BYTES = 256 * 1024 * 1024
UPLOAD_PATHS = ("/admin/shortener/importjob/add/", "/admin/shortener/feed/add/")
# A member's sheet of 5 MiB, and the rest of its form.
MAX_SHEET_BYTES = 5 * 1024 * 1024 + 64 * 1024
SHEET_PATH = "/-/links/upload"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BodyLimit:
    max_bytes: int
    # An attribute that must be true of the sender's account, unless anyone may send this much.
    needs: str = ""
    content_type: bytes = b""

    def covers(self, headers: Mapping[bytes, bytes]) -> bool:
        return headers.get(b"content-type", b"").startswith(self.content_type)


# The paths that take more than `MAX_BODY_BYTES`. `site/request_limits.py` applies the limits.
BODY_LIMITS = {
    "/expand": BodyLimit(MAX_MESSAGE_BYTES, content_type=b"multipart/form-data"),
    "/api/v1/check": BodyLimit(MAX_API_MESSAGE_BYTES),
    SHEET_PATH: BodyLimit(MAX_SHEET_BYTES, needs="is_authenticated"),
    **dict.fromkeys(UPLOAD_PATHS, BodyLimit(MAX_UPLOAD_BYTES, needs="counts_as_staff")),
}


def local_path(path: str, prefix: str) -> str:
    """The path without the prefix of `PLAINLINK_URL`, which a proxy or an alias may leave out."""
    if prefix and f"{path}/".startswith(f"{prefix}/"):
        return path[len(prefix) :] or "/"
    return path


def language_of(headers: Mapping[bytes, bytes]) -> str:
    """The language that Django would choose, for a response that does not pass through it."""
    return _language(headers.get(b"accept-language", b"")[:MAX_LANGUAGE_BYTES])


@lru_cache(maxsize=512)
def _language(accepted: bytes) -> str:
    request = HttpRequest()
    request.META["HTTP_ACCEPT_LANGUAGE"] = accepted.decode("latin-1")
    return translation.get_language_from_request(request)


def client_address(peer: str, forwarded_for: list[str]) -> str:
    """The client's IP address: the nearest one that is not a trusted proxy.

    Entries further left in X-Forwarded-For are ignored, because the client can forge them.
    """
    address = peer
    for earlier in reversed(forwarded_for):
        ip = _plain_address(address)
        if not any(ip in network for network in settings.PLAINLINK_TRUSTED_PROXIES):
            if not ip.is_global:
                _report_untrusted_proxy()
            break
        try:
            address = str(ipaddress.ip_address(_without_port(earlier.strip())))
        except ValueError:
            break
    return address


def _without_port(address: str) -> str:
    if address.startswith("["):
        return address[1:].partition("]")[0]
    return address.partition(":")[0] if address.count(":") == 1 else address


def _plain_address(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    ip = ipaddress.ip_address(address)
    return (ip.ipv4_mapped or ip) if isinstance(ip, ipaddress.IPv6Address) else ip


def _report_untrusted_proxy() -> None:
    """The address is left out, because it could be that of a visitor on the same network."""
    if not forked.proxy_reported[0]:
        forked.proxy_reported[0] = 1
        logger.warning(
            "A private address that is not in PLAINLINK_TRUSTED_PROXIES sent X-Forwarded-For. "
            "If it is your proxy, add it there. Until then, all its visitors share one rate limit."
        )


class Gateway:
    def __init__(self, inner: Application) -> None:
        self.inner = inner
        self.prefix = settings.FORCE_SCRIPT_NAME or ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.inner(scope, receive, send)
        scope["path"] = self.prefix + local_path(scope["path"], self.prefix)
        headers: list[tuple[bytes, bytes]] = scope["headers"]

        # Django decodes a Content-Type parameter such as `name*=charset''value` before any
        # middleware runs, and crashes on a malformed one. Without the `*`, it is not decoded.
        scope["headers"] = [
            (name, value.replace(b"*", b"") if name == b"content-type" and b"'" in value else value)
            for name, value in headers
        ]

        if scope.get("client"):
            forwarded = b",".join(value for name, value in headers if name == b"x-forwarded-for")
            senders = forwarded.decode("latin-1").split(",") if forwarded else []
            scope["client"] = (client_address(scope["client"][0], senders), 0)

        return await self.inner(scope, receive, send)
