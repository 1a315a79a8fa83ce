from ipaddress import ip_network

import pytest

from shortener.core.gateway import client_address


@pytest.mark.parametrize(
    ("peer", "header", "client"),
    [
        ("10.0.0.2", "198.51.100.9, 10.0.0.3", "198.51.100.9"),
        ("10.0.0.2", "203.0.113.1, 198.51.100.9", "198.51.100.9"),
        ("::ffff:10.0.0.2", "198.51.100.9:4711", "198.51.100.9"),
        ("10.0.0.2", "[2001:db8::1]:4711", "2001:db8::1"),
        ("10.0.0.2", "198.51.100.9, nonsense", "10.0.0.2"),
        ("10.0.0.2", "", "10.0.0.2"),
        ("203.0.113.1", "198.51.100.9", "203.0.113.1"),
    ],
)
def test_forwarded_address_counts_only_from_a_trusted_proxy(settings, peer, header, client):
    settings.PLAINLINK_TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    assert client_address(peer, header.split(",")) == client
