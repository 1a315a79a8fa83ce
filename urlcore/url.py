"""An immutable, parsed address."""

from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import unquote

import regex

from urlcore.characters import INVISIBLE, visible
from urlcore.hosts.addresses import IpAddress, is_public_address
from urlcore.hosts.hostnames import unicode_name
from urlcore.hosts.lookalikes import is_safe_to_show
from urlcore.hosts.sites import is_local_name, site_of
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop

PASSWORD_MASK = "••••"
DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
# The schemes whose host a browser reads as a domain name or an IP address.
SPECIAL_SCHEMES = frozenset({*DEFAULT_PORTS, "file"})

_PART_LABELS = {
    "scheme": gettext_noop("Scheme"),
    "user": gettext_noop("User name"),
    "password": gettext_noop("Password"),
    "subdomain": gettext_noop("Subdomain"),
    "site": gettext_noop("Site"),
    "port": gettext_noop("Port"),
    "path": gettext_noop("Path"),
    "query": gettext_noop("Query"),
    "fragment": gettext_noop("Fragment"),
}
_ESCAPED_CHARACTER = regex.compile(
    r"%[CD][0-9A-F]%[89AB][0-9A-F]|%E[0-9A-F](?:%[89AB][0-9A-F]){2}"
    r"|%F[0-4](?:%[89AB][0-9A-F]){3}",
    regex.IGNORECASE,
)
# These stay escaped when an address is shown: unassigned and private-use characters, and those that
# imitate an address's punctuation or the browser's padlock.
_KEPT_ESCAPED = regex.compile(r"[\p{Cn}\p{Co}\ufffd⁄∕╱⧸／＼＠？＃🔏🔐🔒🔓]")


def decode_readable(text: str) -> str:
    """Decode the escapes of visible non-ASCII characters. The address keeps its meaning."""

    def decode(match: regex.Match[str]) -> str:
        character = unquote(match[0])
        hidden = INVISIBLE.match(character) or _KEPT_ESCAPED.match(character)
        return match[0] if hidden else character

    return _ESCAPED_CHARACTER.sub(decode, text) if "%" in text else text


@dataclass(frozen=True, slots=True)
class Part:
    """One piece of an address, such as its scheme or path, for the diagram that explains it."""

    kind: str
    text: str

    @property
    def label(self) -> str:
        """The translated name; empty for a separator."""
        return _(_PART_LABELS[self.kind]) if self.kind in _PART_LABELS else ""


@dataclass(frozen=True, slots=True, order=True, repr=False)
class Url:
    """Made by `parse` or `normalize`. Two are equal when their `href` is."""

    href: str
    scheme: str = field(compare=False)
    username: str = field(compare=False)
    password: str = field(compare=False)
    host: str = field(compare=False)
    port: int | None = field(compare=False)
    path: str = field(compare=False)
    query: str = field(compare=False)
    fragment: str = field(compare=False)
    origin: str = field(compare=False)

    def __str__(self) -> str:
        return self.href

    def __repr__(self) -> str:
        return f"<Url {''.join(part.text for part in self.parts)}>"

    @property
    def effective_port(self) -> int | None:
        """The port that a browser connects to. `port` is None if it is the scheme's default."""
        return DEFAULT_PORTS.get(self.scheme) if self.port is None else self.port

    @property
    def ip(self) -> IpAddress | None:
        if self.host.startswith("["):
            return IPv6Address(self.host[1:-1])
        if not self.host[-1:].isdigit():
            return None
        try:
            return IPv4Address(self.host)
        except ValueError:
            return None

    @property
    def site(self) -> str | None:
        """The registrable domain; None for an IP address or a public suffix."""
        return site_of(self.host)

    @property
    def is_private(self) -> bool:
        """Whether the host is a local name or an address outside the public internet."""
        if (ip := self.ip) is not None:
            return not is_public_address(ip)
        return bool(self.host) and is_local_name(self.host.lower())

    @property
    def unicode_host(self) -> str:
        """The host in Unicode, even if it imitates another name. Show it only beside `host`."""
        return visible(unicode_name(self.host))

    @property
    def display_host(self) -> str:
        return unicode_name(self.host) if is_safe_to_show(self.host) else self.host

    @property
    def display_site(self) -> str:
        site = self.site or self.host
        return unicode_name(site) if is_safe_to_show(site) else site

    @property
    def display(self) -> str:
        """The address for reading: Unicode where safe, escapes elsewhere, no password."""
        before, after = self._around_host()
        return "".join(
            [part.text for part in before]
            + [self.display_host]
            + [decode_readable(part.text) for part in after]
        )

    @property
    def parts(self) -> tuple[Part, ...]:
        """The address in pieces. Joined, they give `href`, except that a password is masked."""
        before, after = self._around_host()
        name = self.host.removesuffix(".")
        start = len(name) - len(self.site or name)
        if start:
            before += [Part("subdomain", name[: start - 1]), Part("separator", ".")]
        host = [Part("site", name[start:]), Part("separator", self.host[len(name) :])]
        return tuple(part for part in before + host + after if part.text)

    def _around_host(self) -> tuple[list[Part], list[Part]]:
        has_authority = self.href.startswith("//", len(self.scheme) + 1)
        before = [Part("scheme", self.scheme), Part("separator", "://" if has_authority else ":")]
        if self.username or self.password:
            before.append(Part("user", self.username))
            if self.password:
                before += [Part("separator", ":"), Part("password", PASSWORD_MASK)]
            before.append(Part("separator", "@"))
        after = []
        if self.port is not None:
            after += [Part("separator", ":"), Part("port", str(self.port))]
        if not has_authority and self.path.startswith("//"):
            after.append(Part("separator", "/."))  # Keeps the path from being read as a host.
        after.append(Part("path", self.path))
        resource, hash_sign, _fragment = self.href.partition("#")
        if "?" in resource:
            after += [Part("separator", "?"), Part("query", self.query)]
        after += [Part("separator", hash_sign), Part("fragment", self.fragment)]
        return before, after
