"""An address as rules see it: spellings that reach the same place come out the same."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network
from itertools import accumulate
from urllib.parse import quote, unquote_to_bytes

import urlcore
from urlcore import Url

# Of a listed page's parameters, an address must have this many, the longest, to match.
MAX_PARAMETERS = 16
MARK_LENGTH = 12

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
class AddressKey:
    host: str
    port: int | None
    # Path and query.
    resource: str
    # It never reaches the server, but a site's front page often picks its content by it.
    front_fragment: str

    @classmethod
    def of(cls, url: Url) -> "AddressKey":
        path = re.sub("//+", "/", url.path) or "/"
        resource = f"{path}?{url.query}" if url.query else path
        port = None if url.port in (80, 443) else url.port
        fragment = _respell(url.fragment) if path == "/" else ""
        return cls(host_key(url), port, _respell(resource), fragment)

    @property
    def bare_host(self) -> str:
        return self.host[:-4] if self.host.endswith(".www.") else self.host

    @property
    def page_key(self) -> str:
        """What a feed's entry for this very page is stored under.

        The key of the page with its longest parameter, which few other entries will share,
        then the first characters of the key for each further parameter: its mark.
        """
        longest = sorted(self._parameters(), key=lambda each: (-len(each), each))
        first, *others = self._keys(longest[:MAX_PARAMETERS] or [""])
        return " ".join([first, *(key[:MARK_LENGTH] for key in others)])

    def page_keys(self) -> set[str]:
        """The keys of this page with no parameter, and with each one alone."""
        return set(self._keys(["", *self._parameters()]))

    def _parameters(self) -> set[str]:
        query = self.resource.partition("?")[2].split("&")
        fragment = self.front_fragment.replace("?", "&").split("&")
        return {*filter(None, query), *(f"#{piece}" for piece in fragment if piece)}

    def _keys(self, parameters: list[str]) -> Iterator[str]:
        path = self.resource.partition("?")[0].removesuffix("/")
        page = hashlib.blake2b(f"{self.bare_host} {self.port} {path}?".encode(), digest_size=16)
        for parameter in parameters:
            digest = page.copy()
            digest.update(parameter.encode())
            yield digest.hexdigest()


def _respell(resource: str) -> str:
    """Escape each byte in one way. An escaped `/`, `?`, `&` or `=` is not the plain one."""
    if not _NEEDS_RESPELLING.search(resource):
        return resource
    pieces = _ESCAPED_DIVIDER.split(resource)
    return "".join(
        piece.upper() if index % 2 else quote(unquote_to_bytes(piece), safe="/?&=")
        for index, piece in enumerate(pieces)
    )
