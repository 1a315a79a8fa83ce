"""An address as rules see it: spellings that reach the same place come out the same."""

import hashlib
import re
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network
from itertools import accumulate
from urllib.parse import quote, unquote_to_bytes

import urlcore
from urlcore import Url

# A listed page also matches with parameters added, if it has at most this many of its own.
MAX_PARAMETERS = 8

_NEEDS_RESPELLING = re.compile(r"[^A-Za-z0-9_.~/?&=-]+")
_ESCAPED_DIVIDER = re.compile(r"(%(?:2F|3F|26|3D))", re.IGNORECASE)


def host_key(url: Url) -> str:
    """A key that starts with the key of every domain or network that holds the host.

    Names are reversed (`org.example.www.`) and IP addresses are written in bits.
    """
    if url.host and url.scheme not in ("http", "https"):
        # The parser leaves the host of an unknown scheme as it was typed.
        url = urlcore.analyze(f"http://{url.host}/").url or url
    if (ip := url.ip) is not None:
        ip = urlcore.plain_address(ip)
        return f"@{ip.version}{int(ip):0{ip.max_prefixlen}b}"
    if not url.host:
        return f":{url.scheme[:255]}."
    return ".".join(reversed(url.host.rstrip(".")[-255:].split("."))) + "."


def network_key(network: IPv4Network | IPv6Network) -> str:
    bits = f"{int(network.network_address):0{network.max_prefixlen}b}"
    return f"@{network.version}{bits[: network.prefixlen]}"


def anchors(key: str) -> list[str]:
    """The keys above `key`, the widest first: parent domains, or networks of whole bytes."""
    if key.startswith("@"):
        return ["", *(key[:end] for end in range(2, len(key) + 1, 8))]
    return ["", *accumulate(f"{label}." for label in key.split(".")[:-1])]


@dataclass(frozen=True, slots=True)
class Place:
    host: str
    port: int | None
    # Path and query. The fragment never reaches the server.
    resource: str

    @classmethod
    def of(cls, url: Url) -> "Place":
        path = re.sub("//+", "/", url.path) or "/"
        resource = f"{path}?{url.query}" if url.query else path
        return cls(host_key(url), url.port, _respell(resource))

    @property
    def bare_host(self) -> str:
        return self.host[:-4] if self.host.endswith(".www.") else self.host

    @property
    def page_key(self) -> str:
        """What a feed's entry for this very page is stored under."""
        path, _mark, query = self.resource.partition("?")
        return self._digest(path, query)

    def page_keys(self) -> set[str]:
        """The keys of this page with none, its first few, or all of its parameters."""
        path, _mark, query = self.resource.partition("?")
        first = query.split("&", MAX_PARAMETERS)
        return {self._digest(path, "&".join(first[:count])) for count in range(len(first) + 1)}

    def _digest(self, path: str, query: str) -> str:
        page = f"{self.bare_host} {self.port} {path.removesuffix('/')}?{query}"
        return hashlib.blake2b(page.encode(), digest_size=16).hexdigest()


def _respell(resource: str) -> str:
    """Escape each byte in one way. An escaped `/`, `?`, `&` or `=` is not the plain one."""
    if not _NEEDS_RESPELLING.search(resource):
        return resource
    pieces = _ESCAPED_DIVIDER.split(resource)
    return "".join(
        piece.upper() if index % 2 else quote(unquote_to_bytes(piece), safe="/?&=")
        for index, piece in enumerate(pieces)
    )
