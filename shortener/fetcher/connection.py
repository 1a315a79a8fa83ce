"""Sends one request, and checks each IP address before connecting to it.

Only this module imports aiohttp, which is slow to load. It is itself imported at the first fetch.
"""

import asyncio
import errno
import socket
import ssl
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from functools import cache, partial
from ipaddress import ip_address

import aiohttp
import yarl
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError

from shortener.core.library_internals import require_internals
from urlcore import MAX_LENGTH, Url

from .limits import Limits
from .reach import WEB_PORTS, Reach
from .results import Halt, Outcome
from .targets import without_fragment

HEADERS = {
    "User-Agent": "Plainlink (link preview bot; runs no scripts)",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip",
}
MAX_HEADER_BYTES = 2 * MAX_LENGTH
MAX_HEADERS = 128
# Besides the body, a server may send this much: headers, chunk sizes, and data we have yet to read.
SPARE_WIRE_BYTES = 1024 * 1024
CHUNK_BYTES = 64 * 1024
# How long `open_stream` waits for one of a host's IP addresses before it tries the next.
CONNECT_SECONDS = 4

_REQUEST_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
# These errors come from our own machine, and say nothing about the site.
_OUR_OWN_ERRORS = (errno.ENETDOWN, errno.ENETUNREACH, errno.EMFILE, errno.ENFILE, errno.ENOBUFS)

# A DNS lookup cannot be cancelled, so lookups have their own threads. In the event loop's default
# thread pool, slow ones would hold up other work.
_lookups = ThreadPoolExecutor(Limits().connections, thread_name_prefix="fetcher-dns")


class Response:
    """The status and headers of a response whose body is still to be read."""

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response
        self.status = response.status

    def header(self, name: bytes) -> list[bytes]:
        return [value for key, value in self._response.raw_headers if key.lower() == name]

    def last_header(self, name: bytes) -> str:
        return (self.header(name) or [b""])[-1].decode(errors="replace")

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        """Yield the body, decompressing only as much of it as the caller reads.

        aiohttp could decompress it, but would not notice a gzip stream that was cut short.
        """
        encoding = b",".join(self.header(b"content-encoding")).strip().lower()
        compressed = encoding in (b"gzip", b"x-gzip", b"deflate")
        if encoding in (b"br", b"zstd"):
            raise Halt(Outcome.UNREACHABLE, "bad-response")
        inflater = None
        try:
            async for data in self._response.content.iter_chunked(CHUNK_BYTES):
                if not compressed:
                    yield data
                while compressed:
                    if inflater is None or inflater.eof:
                        inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)  # gzip or zlib
                    chunk = inflater.decompress(data, CHUNK_BYTES)
                    yield chunk
                    await asyncio.sleep(0)
                    data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                    if not data and (inflater.eof or not chunk):
                        break
        except (zlib.error, HttpProcessingError) as error:
            raise Halt(Outcome.UNREACHABLE, "bad-response") from error
        except (aiohttp.ClientError, OSError) as error:
            raise Halt(Outcome.UNREACHABLE, "connection") from error
        if inflater and not inflater.eof:
            raise Halt(Outcome.UNREACHABLE, "connection")


def get(
    url: Url, reach: Reach, body_bytes: int, cookie: str = ""
) -> AbstractAsyncContextManager[Response]:
    return request("GET", url, reach, body_bytes, HEADERS | ({"Cookie": cookie} if cookie else {}))


@asynccontextmanager
async def request(
    method: str,
    url: Url,
    reach: Reach,
    body_bytes: int,
    headers: Mapping[str, str],
    data: bytes | None = None,
) -> AsyncIterator[Response]:
    """Request an http(s) address on a new connection, without credentials or proxy."""
    authority, _, target = without_fragment(url).partition("://")[2].partition("/")
    authority = authority.rpartition("@")[2]
    guard = _Guard(reach)
    connector = aiohttp.TCPConnector(
        resolver=_Resolver(),
        socket_factory=guard.open_socket,
        ssl=tls_context(),
        use_dns_cache=False,
        force_close=True,
    )
    allowance = 2 * body_bytes + SPARE_WIRE_BYTES
    # We promise a limit on the bytes received for one hop. aiohttp's public hooks see only the
    # body, and counting in the socket would fail under uvloop, which reads the descriptor itself.
    require_internals("aiohttp", connector, "_factory")
    connector._factory = partial(_MeteredProtocol, allowance)  # type: ignore[assignment]

    async def send_once(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # aiohttp sends a dropped request again, unless the error is one that it does not know.
        try:
            return await send(request)
        except _REQUEST_ERRORS as error:
            raise guard.refusal or Halt(Outcome.UNREACHABLE, _reason(error)) from error

    async with aiohttp.ClientSession(
        connector=connector,
        middlewares=[send_once],
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=False,
        auto_decompress=False,
        timeout=aiohttp.ClientTimeout(),  # The caller's deadline covers every hop.
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        max_headers=MAX_HEADERS,
    ) as session:
        try:
            # Pass the query as part of the path: yarl would drop a "?" that nothing follows.
            address = yarl.URL.build(
                scheme=url.scheme, authority=authority, path=f"/{target}", encoded=True
            )
            headers = {"Host": authority, **headers}
            response = await session.request(
                method, address, headers=headers, data=data, allow_redirects=False
            )
        except _REQUEST_ERRORS as error:
            raise Halt(Outcome.UNREACHABLE, _reason(error)) from error
        try:
            yield Response(response)
        finally:
            response.close()


async def open_stream(
    host: str, port: int, reach: Reach
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """A plain TCP connection that has passed the same check as a request, or else a `Halt`."""
    guard = _Guard(reach)
    try:
        addresses = await _Resolver().resolve(host, port)
    except OSError as error:
        raise Halt(Outcome.UNREACHABLE, "dns") from error
    for found in addresses:
        address, family = (found["host"], port), socket.AddressFamily(found["family"])
        with suppress(OSError), ExitStack() as unless_connected:
            opened = guard.open_socket((family, socket.SOCK_STREAM, 0, "", address))
            unless_connected.enter_context(opened).setblocking(False)
            async with asyncio.timeout(CONNECT_SECONDS):
                await asyncio.get_running_loop().sock_connect(opened, address)
            unless_connected.pop_all()
            return await asyncio.open_connection(sock=opened)
    raise guard.refusal or Halt(Outcome.UNREACHABLE, "connection")


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def _reason(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError() | aiohttp.InvalidURL():
            return "dns"
        case aiohttp.ClientSSLError():
            return "tls"
        case OSError() if error.errno in _OUR_OWN_ERRORS:
            return "our-network"
        case aiohttp.ClientConnectionError() | OSError():
            return "connection"
    return "bad-response"


class _Guard:
    """Checks the IP address as each socket opens, so a changed DNS answer cannot get past it."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._opened = False
        self._reason = ""

    @property
    def refusal(self) -> Halt | None:
        """The error to report if we refused every IP address of the host, and otherwise None."""
        return Halt(Outcome.REFUSED, self._reason) if self._reason and not self._opened else None

    def open_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = info
        ip, port = ip_address(address[0]), address[1]
        if not self._reach.allows(ip, port):
            only_the_port = self._reach.allows(ip, min(WEB_PORTS))
            self._reason = "port-not-allowed" if only_the_port else "address-not-allowed"
            raise PermissionError(self._reason)
        self._opened = True
        return socket.socket(family, kind, protocol)


class _Resolver(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        # The name is ASCII already. Pass it as bytes, or Python would apply its outdated
        # IDNA 2003 codec, which rejects some names that browsers accept.
        found = await asyncio.get_running_loop().run_in_executor(
            _lookups, socket.getaddrinfo, host.encode(), port, family, socket.SOCK_STREAM
        )
        return [
            ResolveResult(
                hostname=host, host=str(address[0]), port=port, family=kind, proto=proto, flags=0
            )
            for kind, _, proto, _, address in found[:8]
        ]

    async def close(self) -> None:
        """The threads are shared, so there is nothing to release."""


class _MeteredProtocol(ResponseHandler):
    """Closes the connection once the server has sent more than `allowance` bytes.

    A limit on the body is not enough: endless 1xx answers or empty gzip blocks add nothing to it.
    """

    def __init__(self, allowance: int) -> None:
        super().__init__(asyncio.get_running_loop())
        require_internals("aiohttp", self, "_payload", "set_exception", "abort")
        self._allowance = allowance

    def data_received(self, data: bytes) -> None:
        self._allowance -= len(data)
        if self._allowance >= 0:
            super().data_received(data)
            return
        flood = HttpProcessingError(message="The response is too large.")
        if self._payload is not None:
            self._payload.set_exception(flood)
        self.set_exception(flood)
        self.abort()
