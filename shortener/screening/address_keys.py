"""Turns addresses into keys for matching against rules and feeds.

Different spellings of the same address get the same key.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network
from itertools import accumulate
from urllib.parse import quote, unquote_to_bytes

import urlcore
from urlcore import Url

# To match a page in a feed, an address must have all of that page's query parameters. If the page
# has more than this many, only the longest are required.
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
    """The keys under which a rule for this host may be stored, the widest first.

    They are the empty key (for `*`), then the parent domains and the host itself. For an IP address
    they are the networks that contain it, in steps of eight bits.
    """
    if key.startswith("@"):
        return ["", *(key[:end] for end in range(2, len(key) + 1, 8))]
    return ["", *accumulate(f"{label}." for label in key.split(".")[:-1])]


@dataclass(frozen=True, slots=True)
class AddressKey:
    host: str
    port: int | None
    # Path and query.
    resource: str
    # The fragment, kept only if the path is `/`. A fragment never reaches the server, but scripts
    # on a site's front page often choose the content by it.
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
        """The key under which a feed's entry for this exact page is stored.

        Its first word is a hash of the page with its longest parameter, which few other entries
        will share, so it is good for looking the entry up. Each further parameter adds a word,
        called a mark: the first `MARK_LENGTH` characters of the hash of the page with that
        parameter.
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
    """Normalise percent-escapes, so that different spellings compare equal.

    An escaped `/`, `?`, `&` or `=` stays escaped, because it means something other than the plain
    character.
    """
    if not _NEEDS_RESPELLING.search(resource):
        return resource
    pieces = _ESCAPED_DIVIDER.split(resource)
    return "".join(
        piece.upper() if index % 2 else quote(unquote_to_bytes(piece), safe="/?&=")
        for index, piece in enumerate(pieces)
    )
