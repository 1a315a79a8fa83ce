from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote

import pytest

from urlcore import MAX_LENGTH, carried_addresses, parse
from urlcore.wrappers.carried import MAX_CARRIED

# Its base64 differs between the two alphabets.
PAGE = "https://example.org/~a?b=~~~???"


def carried(rest):
    return [url.href for url in carried_addresses(parse(f"https://ads.example.com{rest}"))]


def escaped(text):
    return quote(text, safe="")


def base64(text):
    return urlsafe_b64encode(text.encode()).decode().rstrip("=")


SPELLINGS = [
    escaped(PAGE),
    escaped(escaped(PAGE)),
    "".join(f"%{byte:02x}" for byte in PAGE.encode()),
    base64(PAGE),
    b64encode(PAGE.encode()).decode(),
    escaped(b64encode(PAGE.encode())),
    base64(escaped(PAGE)),
    f"a1{base64(PAGE)}",
    *(base64(f'{{"{key}":"{PAGE}","n":1}}') for key in ("u", "to", "url")),
    escaped(f'{{"to":"{PAGE}"}}'.replace("/", "\\/")),
    escaped(f"a=1&next={escaped(PAGE)}&c=2"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("place", ["/?a=1&to={}&b=2", "/?{}", "/r/{}", "/r/{}/1/ab", "/#to={}"])
def test_an_address_is_found_in_any_spelling_and_place(place, spelling):
    assert carried(place.format(spelling)) == [PAGE]


@pytest.mark.parametrize(
    ("rest", "found"),
    [
        ("/web/2020/https://example.org/a?b=1&c=2", "https://example.org/a?b=1&c=2"),
        ("/r/https%3A//example.org/a", "https://example.org/a"),
        ("/?to=HTTP://Example.org/a&b=1", "http://example.org/a"),
        ("/?to=//example.org/a", "https://example.org/a"),
        ("/?to=www.example.org/a", "https://www.example.org/a"),
        ("/?to=ht%09tps:example.org", "https://example.org/"),
        ("/?to=https://example.com%20@example.org", "https://example.com%20@example.org/"),
        ("/?text=See+https://a.example/b,+or+http://c.example.", "https://a.example/b http://c.example/"),
        ("/?a=https://example.org/&b=https%3A%2F%2Fexample.org", "https://example.org/"),
        ("/?to=https://login.example.com/?to=https://example.org/", "https://example.org/"),
        ("/?to=https://a.example/?to=http://b.example/", "https://a.example/?to=http://b.example/ http://b.example/"),
        ("/?to=https://a-org.translate.goog/", "https://a-org.translate.goog/ https://a.org/"),
        ("/?to=https://exam%20%3E%20ple.org/", ""),
        ("/?next=https://www.example.com/a", ""),
        ("/wiki/HTTP:_a_guide?q=http&from=www.example.org&file=a.zip&b=//c", ""),
        ("/?q=https%3A+a+guide&to=javascript:alert(1)&token=aHR0cAAAAAAAAAAA", ""),
    ],
)  # fmt: skip
def test_only_web_addresses_of_other_sites_count_and_each_once(rest, found):
    assert carried(rest) == found.split()


def test_a_wrapper_carries_only_a_second_address_that_it_might_pick():
    link = "https://www.google.com/url?url=https://a.example/&from=https://b.example/"
    assert carried_addresses(parse(link)) == []
    assert carried_addresses(parse(f"{link}&q=https://c.example/")) == [parse("https://c.example")]


def test_addresses_of_one_site_do_not_crowd_out_another():
    found = carried("/?" + "".join(f"a=http://a.example/{n}&" for n in range(500)) + SPELLINGS[0])
    assert len(found) == MAX_CARRIED
    assert PAGE in found


@pytest.mark.parametrize("piece", ["http://a.example/", "http://a.example/?a=", "aHR0c", "%25"])
@pytest.mark.parametrize("start", ["/", "/?"])
def test_the_longest_hostile_address_gives_a_bounded_answer(start, piece):
    assert len(carried(start + piece * (MAX_LENGTH // len(piece)))) <= MAX_CARRIED
