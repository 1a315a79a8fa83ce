"""What must happen to a request before Django reads it: size limits and trusted proxies."""

import ipaddress
import json
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from functools import lru_cache
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import DatabaseError, connection
from django.http import HttpRequest, parse_cookie
from django.utils import translation
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from shortener.core.errors import problem
from shortener.core.headers import security_headers
from shortener.core.refusals import Refusal

Scope = MutableMapping[str, Any]
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[..., Awaitable[None]]

# An application may put a `Shortcut` under this key in the ASGI lifespan state. The worker then
# tries it first, which saves the cost of an ASGI call.
SHORTCUT = "shortcut"
# A shortcut takes the path, query and headers of a GET. It returns an answer's head (the status
# line and headers) and its body, or None if the request must go to the application.
Shortcut = Callable[[str, bytes, dict[bytes, bytes]], tuple[bytes, bytes] | None]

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


def local_path(path: str, prefix: str) -> str:
    """The path without the prefix of `PLAINLINK_URL`, which a proxy or an alias may leave out."""
    if prefix and f"{path}/".startswith(f"{prefix}/"):
        return path[len(prefix) :] or "/"
    return path


def language_of(headers: Mapping[bytes, bytes]) -> str:
    """The language that Django would choose, for an answer that does not pass through it."""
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
        if not _is_trusted(address):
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


def _is_trusted(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip
    return any(ip in network for network in settings.PLAINLINK_TRUSTED_PROXIES)


class Gateway:
    def __init__(self, inner: Application) -> None:
        self.inner = inner
        self.prefix = settings.FORCE_SCRIPT_NAME or ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.inner(scope, receive, send)
        path = local_path(scope["path"], self.prefix)
        scope["path"] = self.prefix + path
        headers: list[tuple[bytes, bytes]] = scope["headers"]
        if sum(len(name) + len(value) for name, value in headers) > MAX_HEADER_BYTES:
            return await _refuse_size(send, path, dict(headers), 431, MAX_HEADER_BYTES)

        may_upload = path in UPLOAD_PATHS and await _sender_has("counts_as_staff", headers)
        limit = MAX_UPLOAD_BYTES if may_upload else _limit_for_anyone(path, dict(headers))
        if path == SHEET_PATH and await _sender_has("is_authenticated", headers):
            limit = MAX_SHEET_BYTES
        if int(dict(headers).get(b"content-length", 0)) > limit:
            return await _refuse_size(send, path, dict(headers), 413, limit)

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

        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse_size(send, path, dict(headers), 413, limit)
            return {"type": "http.disconnect"}

        return await self.inner(scope, receive_within_limit, send)


def _limit_for_anyone(path: str, headers: Mapping[bytes, bytes]) -> int:
    if path == "/expand" and headers.get(b"content-type", b"").startswith(b"multipart/form-data"):
        return MAX_MESSAGE_BYTES
    return MAX_API_MESSAGE_BYTES if path == "/api/v1/check" else MAX_BODY_BYTES


@sync_to_async
def _sender_has(flag: str, headers: list[tuple[bytes, bytes]]) -> bool:
    """Whether this attribute is true of the account that sent the request, judged by its cookie.

    We must know before allowing a large upload, because Django writes the whole body to disk before
    it checks who sent it.
    """
    cookies = parse_cookie(dict(headers).get(b"cookie", b"").decode("latin-1"))
    request = HttpRequest()
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    try:
        return getattr(get_user(request), flag, False)
    except DatabaseError:
        return False
    finally:
        connection.close()


async def _refuse_size(
    send: Send, path: str, request_headers: Mapping[bytes, bytes], status: int, limit: int
) -> None:
    with translation.override(language_of(request_headers)):
        text = (
            _("The request is too large: the limit for its body is %(limit)s KiB.")
            if status == 413
            else _("The request is too large: the limit for its headers is %(limit)s KiB.")
        ) % {"limit": number_format(limit // 1024, use_l10n=True, force_grouping=True)}
    content_type = "text/plain; charset=utf-8"
    if path.startswith("/api/"):
        content_type = "application/problem+json"
        text = json.dumps(problem(Refusal("too-large", text, status=status)))
    body = text.encode()
    headers = security_headers() | {"Content-Type": content_type, "Content-Length": str(len(body))}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": body})
