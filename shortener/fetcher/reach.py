"""Where the fetcher may connect. settings.py imports this, so it must not read the settings."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from typing import Self

from urlcore import is_public_address, plain_address

WEB_PORTS = frozenset({80, 443})


@dataclass(frozen=True, slots=True)
class Reach:
    public: bool = False
    networks: tuple[IPv4Network | IPv6Network, ...] = ()
    # Whether public addresses may be reached on every port. No setting turns this on.
    any_port: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read PLAINLINK_FETCH: `off`, or a comma list of `public` and networks."""
        entries = [entry.strip() for entry in text.lower().split(",") if entry.strip()]
        if entries == ["off"]:
            return cls()
        if not entries or "off" in entries:
            raise ValueError(
                'PLAINLINK_FETCH must be either "off" or a list of "public" and networks, '
                f'such as "public,10.0.0.0/8". It is {text!r}.'
            )
        networks = tuple(_network(entry) for entry in entries if entry != "public")
        return cls("public" in entries, networks)

    @property
    def is_off(self) -> bool:
        return not (self.public or self.networks)

    def allows(self, ip: IPv4Address | IPv6Address, port: int) -> bool:
        """Allow listed networks on any port, and public addresses only on ports 80 and 443."""
        address = plain_address(ip)
        if any(address in network for network in self.networks):
            return True
        return self.public and (self.any_port or port in WEB_PORTS) and is_public_address(ip)


def _network(entry: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(entry)
    except ValueError as error:
        raise ValueError(
            f'PLAINLINK_FETCH lists {entry!r}, which is neither "public" nor a network '
            f'such as "10.0.0.0/8": {error}.'
        ) from None
