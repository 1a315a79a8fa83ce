from urllib.parse import quote

import pytest

from tests.urlcore.data import codes
from urlcore import analyze, unwrap
from urlcore.wrappers.formats import FORMATS

SAFE_LINK = "https://eur01.safelinks.protection.outlook.com/?url="
GOOGLE = "https://www.google.com/url?q="


def damage(link):
    return next((f for f in analyze(link).findings if f.code == "broken-wrapper"), None)


@pytest.mark.parametrize(
    "link",
    [
        SAFE_LINK,
        f"{SAFE_LINK}&data=1",
        f"{SAFE_LINK}https%3A%2F%2Fwww.paypal.com",
        f"{SAFE_LINK}3Dhttps%3A%2F%2Fexample.org%2F&data=3D1",
        f"{GOOGLE}https%3A%2",
        f"{GOOGLE}https%3A%2F%2Fexample.org%2Fa%3",
        f"{GOOGLE}https%3A%2F%2Fexample.org%2Fa…",
        f"{GOOGLE}https://www.exampl",
        f"{GOOGLE}https://co.uk",
        GOOGLE + quote(f"{SAFE_LINK}https%3A%2F%2Fexample.org%2F", safe=""),
        "https://teams.public.onecdn.static.microsoft/evergreen-assets/safelinks/2/atp-safelinks.html",
        "https://urldefense.com/v3/__https://example.org/a",
        "https://urldefense.com/v3/__https://example.org/a*b*c__;Kw",
        "https://secure-web.cisco.com/1AAAA",
    ],
)
def test_a_missing_or_cut_address_puts_the_site_in_doubt(link):
    assert damage(link).level == "warning"
    assert "the site shown may not be the real one" in damage(link).message


@pytest.mark.parametrize(
    "wrapper", [each for each in FORMATS if each.followed_by], ids=lambda wrapper: wrapper.name
)
def test_no_cut_changes_the_address_unnoticed_where_something_always_follows(wrapper):
    for end in range(len(wrapper.example)):
        link = wrapper.example[:end]
        if unwrap(link) not in (None, unwrap(wrapper.example)):
            assert damage(link), link


@pytest.mark.parametrize("wrap", ["\n", "\r\n", " ", "\n> ", "\n>> ", "=\n", "=\r\n", " > "])
def test_a_line_wrap_is_noticed_wherever_it_falls_after_the_host(wrap):
    link = "https://urldefense.com/v2/url?u=https-3A__example.org_a&d=1"
    for position in range(link.index("v2"), len(link)):
        assert "across lines" in damage(link[:position] + wrap + link[position:]).message


@pytest.mark.parametrize(
    "inner", ["exam=ple.org%2F", "example.org%2Fpa=ge", "example.org%2Fa%2=Fb", "a.org%2F%3E%20b"]
)
def test_a_line_wrap_is_noticed_after_the_lines_were_joined(inner):
    assert "across lines" in damage(f"{SAFE_LINK}https%3A%2F%2F{inner}&data=1").message


@pytest.mark.parametrize(
    "link",
    [
        f" <{GOOGLE}https://example.org>\n",
        f"{GOOGLE}https://example.org/100%25",
        f"{GOOGLE}https://example.org/a=b",
        f"{GOOGLE}https://shop.example",
        f"{GOOGLE}http://192.0.2.1",
        f"{GOOGLE}/search%3Fq%3Da",
        f"{GOOGLE}mailto:anna@example.org",
        f"{SAFE_LINK}https%3A%2F%2Fexample.org%2Fa%20b%3Fc=d&data=0",
        "https://eur01.safelinks.protection.outlook.com/?data=1&url=https%3A%2F%2Fexample.org%2F",
        "hxxps://www.google [.] com/url?q=https://example.org/",
        "https://www.google.com/search?q=two words",
        "https://example.org/a\nb",
        "https://href.li/",
    ],
)
def test_a_whole_link_raises_no_alarm(link):
    assert damage(link) is None


def test_an_advertisement_that_names_no_address_counts_as_a_short_link():
    assert codes("https://www.googleadservices.com/pagead/aclk?ai=A&adurl=") == {"shortener-host"}
