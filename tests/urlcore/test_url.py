import pickle

import pytest

from urlcore import InvalidUrl, is_public_suffix, parse, site_of


def test_urls_are_immutable_values_compared_by_href():
    url = parse("HTTP://Example.org:80")
    assert {url, parse("http://example.org/"), pickle.loads(pickle.dumps(url))} == {url}
    with pytest.raises(AttributeError):
        url.host = "example.net"


def test_parts_are_labelled_and_hide_the_password():
    url = parse("http://anna:geheim@a.b.example.co.uk.:81/p?q#f")
    assert [(part.label, part.text) for part in url.parts if part.kind != "separator"] == [
        ("Scheme", "http"),
        ("User name", "anna"),
        ("Password", "••••"),
        ("Subdomain", "a.b"),
        ("Site", "example.co.uk"),
        ("Port", "81"),
        ("Path", "/p"),
        ("Query", "q"),
        ("Fragment", "f"),
    ]
    assert "geheim" not in url.display + repr(url)


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("https://müller.de/Grüße?ä#ö", "https://müller.de/Grüße?ä#ö"),
        ("https://pаypal.com/", "https://xn--pypal-4ve.com/"),
        ("https://i❤.ws/", "https://xn--i-7iq.ws/"),
        (
            "https://a.org/\u202e\u200b\u00a0\u3164∕",
            "https://a.org/%E2%80%AE%E2%80%8B%C2%A0%E3%85%A4%E2%88%95",
        ),
        ("https://a.org/a%2Fb%20%25%FF%C0%AF", "https://a.org/a%2Fb%20%25%FF%C0%AF"),
    ],
)
def test_display_uses_unicode_only_where_it_is_safe(text, display):
    assert parse(text).display == display


def test_each_form_of_the_host_is_available():
    url = parse("https://pаypal.müller.de/")
    assert url.unicode_host == "pаypal.müller.de"
    assert url.display_host == url.host == "xn--pypal-4ve.xn--mller-kva.de"
    assert url.display_site == "müller.de"
    assert parse("https://[2606:2800::1]/").display_site == "[2606:2800::1]"


def test_addresses_and_public_suffixes_have_no_site():
    assert [site_of(host) for host in ("1.2.3.4", "[::1]", "co.uk", "github.io", "")] == [None] * 5
    assert site_of("www.example.org.") == "example.org"
    assert is_public_suffix("co.uk")
    assert not is_public_suffix("example.co.uk")


def test_a_refusal_survives_pickling():
    error = pickle.loads(pickle.dumps(InvalidUrl("empty", "Nothing.")))
    assert (error.code, str(error)) == ("empty", "Nothing.")


@pytest.mark.parametrize(
    ("address", "port"),
    [("https://a.org/", 443), ("http://a.org/", 80), ("http://a.org:0/", 0), ("tel:1", None)],
)
def test_the_effective_port_is_the_written_one_or_the_default(address, port):
    assert parse(address).effective_port == port
