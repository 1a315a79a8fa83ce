from ipaddress import ip_address

import pytest

from shortener.fetcher import Reach


@pytest.mark.parametrize(
    ("setting", "ip", "port", "allowed"),
    [
        ("public", "93.184.216.34", 80, True),
        ("public", "2606:2800:220:1::1", 443, True),
        ("public", "::ffff:93.184.216.34", 443, True),
        ("public", "93.184.216.34", 25, False),
        ("public", "93.184.216.34", 8080, False),
        *(
            ("public", ip, 80, False)
            for ip in [
                *("127.0.0.1", "0.0.0.0", "10.0.0.1", "169.254.169.254", "100.64.0.1", "224.0.0.1"),
                *("::1", "::", "fe80::1", "fec0::1", "fd00::1", "ff0e::1"),
                *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
            ]
        ),
        (" Public, 10.0.0.0/8, ", "10.1.2.3", 8080, True),
        ("10.0.0.0/8", "::ffff:10.1.2.3", 80, True),
        ("10.0.0.0/8", "93.184.216.34", 80, False),
        ("::/0", "::ffff:10.1.2.3", 80, False),
        ("fd00::/8", "fd00::1", 22, True),
        ("127.0.0.1", "127.0.0.2", 80, False),
        ("off", "93.184.216.34", 80, False),
    ],
)
def test_reach_allows_only_what_the_setting_names(setting, ip, port, allowed):
    assert Reach.parse(setting).allows(ip_address(ip), port) is allowed


def test_only_off_is_off():
    assert [Reach.parse(text).is_off for text in (" OFF", "public", "::1")] == [True, False, False]


@pytest.mark.parametrize("text", ["", ",", "on", "off,public", "10.0.0.1/8", "example.org"])
def test_a_mistaken_setting_is_named(text):
    with pytest.raises(ValueError, match="PLAINLINK_FETCH"):
        Reach.parse(text)
