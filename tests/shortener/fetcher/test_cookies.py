import asyncio
import io

import pytest

from shortener.fetcher import download
from shortener.fetcher.cookies import MAX_COOKIES, MAX_TOTAL_BYTES, CookieJar
from tests.support.webserver import Reply
from urlcore import parse

from .following import LOOPBACK, follow


def cookies(server):
    return [request.headers["Cookie"] for request in server.requests]


@pytest.mark.parametrize(
    "gate",
    [
        Reply(302, {"Set-Cookie": "seen=1", "Location": "/"}),
        Reply(200, {"Set-Cookie": "seen=1"}, "<meta http-equiv=refresh content=0>"),
    ],
)
def test_a_cookie_lasts_for_one_trace(server, gate):
    end = Reply(body="<title>In</title>")
    url = server.route("/", lambda request: end if request.headers["Cookie"] else gate)
    for _ in range(2):
        result = follow(url)
        assert (result.complete, result.title, len(result.hops)) == (True, "In", 2)
    assert cookies(server) == [None, "seen=1"] * 2


@pytest.mark.parametrize(("changes", "outcome"), [(0, "loop"), (1, "too-many-hops")])
def test_an_endless_redirect_ends_despite_cookies(server, changes, outcome):
    def again(request):
        return Reply(302, {"Set-Cookie": f"n={changes * len(server.requests)}", "Location": "/"})

    assert follow(server.route("/", again)).outcome == outcome


def test_a_cookie_does_not_follow_a_redirect_to_another_host(server, dns):
    dns["other.test"] = ["127.0.0.1"]
    server.redirect("/other", server.url("/back"))
    away = {"Set-Cookie": "a=ü", "Location": server.url("/other", host="other.test")}
    follow(server.route("/", Reply(302, away)))
    assert cookies(server) == [None, None, "a=ü".encode().decode("latin-1")]


def test_a_feed_download_keeps_no_cookie(server):
    server.page("/list", "")
    url = server.route("/", Reply(302, {"Set-Cookie": "a=b", "Location": "/list"}))
    asyncio.run(download(parse(url), LOOPBACK, io.BytesIO(), max_bytes=9, seconds=30))
    assert cookies(server) == [None, None]


@pytest.mark.parametrize(
    ("attributes", "address", "sent"),
    [
        ("", "http://www.shop.co.uk:81/a/c", True),
        ("", "https://www.shop.co.uk/ab", False),
        ("", "https://x.www.shop.co.uk/a/", False),
        ("Path=/", "https://www.shop.co.uk/z", True),
        ("Domain=.SHOP.co.uk", "https://pay.shop.co.uk/a", True),
        ("Domain=shop.co.uk", "https://workshop.co.uk/a", False),
        ("Domain=co.uk", "https://www.shop.co.uk/a", False),
        ("Domain=other.co.uk", "https://other.co.uk/a", False),
        ("Secure", "https://www.shop.co.uk/a", True),
        ("Secure", "http://www.shop.co.uk/a", False),
        ("Max-Age=0", "https://www.shop.co.uk/a", False),
        ("Expires=Thu, 01-Jan-1970 00:00:01 GMT", "https://www.shop.co.uk/a", False),
        ("Max-Age=9; Expires=Thu, 01 Jan 1970 00:00:01 GMT", "https://www.shop.co.uk/a", True),
        ("Expires=1 Jan 99999999999999999999 0:0", "https://www.shop.co.uk/a", True),
        ("x=\0", "https://www.shop.co.uk/a", False),
        ("x" * 4096, "https://www.shop.co.uk/a", False),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_cookie_is_scoped_as_in_a_browser(attributes, address, sent):
    jar = CookieJar()
    jar.store(parse("https://www.shop.co.uk/a/b"), [f'k="v=1"; {attributes}'.encode()])
    assert jar.header(parse(address)) == ('k="v=1"' if sent else "")


def test_a_cookie_can_be_replaced_and_deleted():
    jar, url = CookieJar(), parse("http://site.test/")
    jar.store(url, [b"a=1", b"b=1", b"a=2", b"b=; Max-Age=-1"])
    assert jar.header(url) == "a=2"


@pytest.mark.parametrize(("size", "kept"), [(1, MAX_COOKIES), (4000, MAX_TOTAL_BYTES // 4000)])
def test_a_full_jar_keeps_the_newest(size, kept):
    jar, url = CookieJar(), parse("http://site.test/")
    jar.store(url, [b"c%d=" % number + b"x" * size for number in range(100)])
    assert [cookie.name for cookie in jar.cookies] == [f"c{n}" for n in range(100 - kept, 100)]
