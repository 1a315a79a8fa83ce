from ipaddress import ip_network

import pytest

from shortener.web import forked
from shortener.web.gateway import client_address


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


@pytest.mark.parametrize(
    ("peer", "header", "is_reported"),
    [
        ("127.0.0.1", ["198.51.100.9"], True),
        ("::ffff:192.168.0.7", ["198.51.100.9"], True),
        ("fd00::7", ["198.51.100.9"], True),
        ("10.0.0.2", ["198.51.100.9", "172.16.0.7"], True),
        ("10.0.0.2", ["192.168.0.7"], False),
        ("192.168.0.7", [], False),
        ("93.184.216.34", ["198.51.100.9"], False),
    ],
)
def test_untrusted_private_proxy_is_reported_once_and_without_an_address(
    settings, monkeypatch, caplog, peer, header, is_reported
):
    settings.PLAINLINK_TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    monkeypatch.setattr(forked, "proxy_reported", bytearray(1))
    for _ in range(3):
        client_address(peer, header)
    assert caplog.text.count("PLAINLINK_TRUSTED_PROXIES") == is_reported
    assert not any(address in caplog.text for address in (peer, *header))
