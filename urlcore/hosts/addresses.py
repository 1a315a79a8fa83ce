"""Which IP addresses belong to the public internet.

The ranges are spelled out because `is_global` differs between Python versions and passes
multicast, site-local and private IPv4 addresses wrapped in IPv6.
"""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

IpAddress = IPv4Address | IPv6Address

_SPECIAL_IPV4 = tuple(
    IPv4Network(network)
    for network in (
        "0.0.0.0/8",  # this network
        "10.0.0.0/8",
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",
        "169.254.0.0/16",  # link-local, where clouds serve metadata
        "172.16.0.0/12",
        "192.0.0.0/24",  # protocol assignments
        "192.0.2.0/24",  # documentation
        "192.88.99.0/24",  # 6to4 relays
        "192.168.0.0/16",
        "198.18.0.0/15",  # benchmarking
        "198.51.100.0/24",  # documentation
        "203.0.113.0/24",  # documentation
        "224.0.0.0/3",  # multicast, reserved, broadcast
    )
)
_GLOBAL_IPV6 = IPv6Network("2000::/3")
_SPECIAL_IPV6 = (
    IPv6Network("2001::/23"),  # protocol assignments, Teredo among them
    IPv6Network("2001:db8::/32"),  # documentation
    IPv6Network("3ffe::/16"),  # the former 6bone
    IPv6Network("3fff::/20"),  # documentation
)
_ENDING_IN_IPV4 = (
    IPv6Network("::ffff:0:0/96"),  # mapped
    IPv6Network("::ffff:0:0:0/96"),  # translated
    IPv6Network("64:ff9b::/96"),  # NAT64
)
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def plain_address(ip: IpAddress) -> IpAddress:
    """The IPv4 address inside a mapped, translated, NAT64 or 6to4 address, else `ip` itself."""
    if isinstance(ip, IPv4Address):
        return ip
    if any(ip in network for network in _ENDING_IN_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.sixtofour or ip


def is_public_address(ip: IpAddress) -> bool:
    """Whether `ip` is a global unicast address, whatever it is wrapped in."""
    ip = plain_address(ip)
    if isinstance(ip, IPv4Address):
        return not any(ip in network for network in _SPECIAL_IPV4)
    if ip.packed[8:12] in _ISATAP_MARKS and not is_public_address(IPv4Address(ip.packed[-4:])):
        return False
    return ip in _GLOBAL_IPV6 and not any(ip in network for network in _SPECIAL_IPV6)
