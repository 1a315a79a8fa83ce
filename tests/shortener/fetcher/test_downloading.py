import asyncio
import gzip
import io

import pytest

from shortener.fetcher import DownloadFailed, Reach, download
from tests.support.webserver import Reply
from urlcore import parse

from .following import LOOPBACK, drip

FEED = b"bad.test\n" * 400_000
PACKED = gzip.compress(FEED)
GZIP = {"Content-Encoding": "gzip"}


def fetch(url, reach=LOOPBACK, seconds=20, into=None):
    into = into or io.BytesIO()
    asyncio.run(download(parse(url), reach, into, max_bytes=len(FEED), seconds=seconds))
    return into.getvalue()


@pytest.mark.parametrize(
    "reply",
    [
        Reply(body=FEED),
        Reply(200, GZIP, PACKED),
        Reply(None, body=b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + PACKED),
        Reply(
            200, {"Transfer-Encoding": "chunked"}, [b"%x\r\n%b\r\n0\r\n\r\n" % (len(FEED), FEED)]
        ),
        Reply(200, GZIP, gzip.compress(FEED[:99]) + gzip.compress(FEED[99:])),
    ],
)
def test_a_file_at_the_limit_arrives_whole_through_redirects(server, reply):
    server.route("/feed", reply)
    assert fetch(server.redirect("/", "/feed")) == FEED


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(404), "status 404"),
        (Reply(206, body="part"), "status 206"),
        (Reply(302, {"Location": "/"}), "loop"),
        (Reply(body=FEED + b"x"), "larger than"),
        (Reply(200, GZIP, PACKED * 100), "larger than"),
        (Reply(200, {"Content-Length": "99"}, "short"), "closed the connection"),
        (Reply(200, {"Transfer-Encoding": "chunked"}, [b"1\r\na\r\n"]), "closed the connection"),
        (Reply(200, GZIP, PACKED[:-20]), "closed the connection"),
        (Reply(None, body=b"HTTP/1.0 200 OK\r\n\r\nbad.test\n"), "how long the file is"),
    ],
)
def test_anything_but_the_whole_file_fails_with_its_cause(server, reply, cause):
    with pytest.raises(DownloadFailed, match=cause):
        fetch(server.route("/", reply))


def test_a_slow_download_times_out(server):
    with pytest.raises(DownloadFailed, match="too long"):
        fetch(server.route("/", Reply(body=drip(server))), seconds=0.2)


def test_downloads_pass_the_same_guard(server, forbidden):
    with pytest.raises(DownloadFailed, match="may not connect"):
        fetch(server.redirect("/", forbidden.url()))
    with pytest.raises(DownloadFailed, match="set not to follow"):
        fetch(forbidden.url(), Reach.parse("off"))
    assert forbidden.requests == []


def test_a_full_disk_is_not_blamed_on_the_site(server):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    with pytest.raises(DownloadFailed, match="No space left"):
        fetch(server.page("/", "feed"), into=Full())
