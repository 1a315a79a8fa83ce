"""Chromium's only way out: a SOCKS5 proxy (RFC 1928) that connects through the fetcher's check.

SOCKS carries every kind of request alike, and passes on host names, which we resolve ourselves.
"""

import asyncio
import socket
from asyncio import StreamReader, StreamWriter
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from ipaddress import IPv4Address, IPv6Address
from typing import Self

import urlcore
from shortener.fetcher import Outcome, Reach
from shortener.fetcher.connection import CHUNK_BYTES, open_stream
from shortener.fetcher.results import Halt
from shortener.web.addresses import path_under

MAX_CONNECTIONS = 300
MAX_BYTES = 32 * 1024 * 1024

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_TO_NAME = b"\x05\x01\x00\x03"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_NOT_ALLOWED = b"\x05\x02\x00\x01" + bytes(6)


@dataclass(frozen=True, slots=True)
class _ReachWithoutOurPorts(Reach):
    """Even where the operator allows this machine, a page must not give orders to this program."""

    our_ports: frozenset[int] = frozenset()

    def allows(self, ip: IPv4Address | IPv6Address, port: int) -> bool:
        is_ours = port in self.our_ports and _is_this_machine(urlcore.plain_address(ip))
        return not is_ours and Reach.allows(self, ip, port)


def _is_this_machine(ip: IPv4Address | IPv6Address) -> bool:
    """A socket can be bound only to one of the machine's own addresses. This sends nothing."""
    try:
        with socket.socket(socket.AF_INET if ip.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(ip), 0))
    except OSError:
        return False
    return True


def is_under(address: str, own_addresses: list[str]) -> bool:
    main = next(iter(own_addresses), "")
    return path_under(urlcore.parse(address), own_addresses, main) is not None


class Proxy:
    """Serves one page inside an `async with` block, within a budget of connections and bytes."""

    def __init__(self, reach: Reach, program_port: int, own_addresses: list[str]) -> None:
        self._own_addresses = own_addresses
        # Why we did not connect to a host and port.
        self.failures: dict[tuple[str, int | None], Halt] = {}
        self.is_exhausted = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        ports = frozenset({program_port, self.port})
        self._reach = _ReachWithoutOurPorts(**asdict(reach), our_ports=ports)
        self._connections: list[asyncio.Task[None]] = []
        self._bytes = 0

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, sock=self._listener)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        self.is_exhausted |= len(self._connections) >= MAX_CONNECTIONS
        if self.is_exhausted:
            writer.close()
        else:
            self._connections.append(asyncio.create_task(self._serve(reader, writer)))

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, ValueError, urlcore.InvalidUrl):
            target = await _requested_target(reader, writer)
            try:
                self._refuse_own_host(*target)
                far_reader, far_writer = await open_stream(*target, self._reach)
            except Halt as halt:
                self.failures[target] = halt
                writer.write(_NOT_ALLOWED)
                return
            with closing(far_writer):
                writer.write(_CONNECTED)
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    def _refuse_own_host(self, host: str, port: int) -> None:
        """Only this keeps WebSockets from our short links, since DevTools cannot stop them."""
        authority = f"[{host}]" if ":" in host else host
        if is_under(f"http://{authority}:{port}/", self._own_addresses):
            raise Halt(Outcome.NOT_FOLLOWED)

    async def _copy(self, reader: StreamReader, writer: StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            while data := await reader.read(CHUNK_BYTES):
                self._bytes += len(data)
                if self._bytes > MAX_BYTES:
                    self.is_exhausted = True
                    return
                writer.write(data)
                await writer.drain()

    def failure_at(self, host: str, port: int | None) -> Halt:
        """Why a page at this host did not load, as far as the proxy knows."""
        return self.failures.get((host, port)) or Halt(Outcome.UNREACHABLE, "connection")


async def _requested_target(reader: StreamReader, writer: StreamWriter) -> tuple[str, int]:
    _version, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    # Chromium sends an IP address as a name too.
    if await reader.readexactly(4) != _CONNECT_TO_NAME:
        raise ValueError("Only TCP connections are passed on.")
    [length] = await reader.readexactly(1)
    host = (await reader.readexactly(length)).decode("ascii")
    return host, int.from_bytes(await reader.readexactly(2))
