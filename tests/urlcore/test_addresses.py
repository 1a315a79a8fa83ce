from ipaddress import ip_address

import pytest

from urlcore import is_public_address, plain_address

PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.255.255 192.0.0.8 192.0.2.1 192.168.0.1
    198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::8.8.8.8 fe80::1 fec0::1
    fd00::1 ff0e::1 100::1 2001::1 2001:db8::1 3fff::1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2002:e000:1:: 2606:2800::5efe:10.0.0.1
"""
PUBLIC = "8.8.8.8 100.128.0.1 172.32.0.1 223.255.255.1 2606:2800::1 ::ffff:8.8.8.8 64:ff9b::8.8.8.8"


@pytest.mark.parametrize("text", PRIVATE.split())
def test_a_special_address_is_not_public_in_any_wrapping(text):
    assert not is_public_address(ip_address(text))


@pytest.mark.parametrize("text", PUBLIC.split())
def test_a_global_unicast_address_is_public(text):
    assert is_public_address(ip_address(text))


@pytest.mark.parametrize(
    "text", ["1.2.3.4", "::ffff:1.2.3.4", "64:ff9b::102:304", "2002:102:304::1"]
)
def test_the_ipv4_address_inside_is_found(text):
    assert plain_address(ip_address(text)) == ip_address("1.2.3.4")
