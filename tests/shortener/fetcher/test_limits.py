import asyncio
import gc
import gzip
import threading
import tracemalloc
from itertools import chain, repeat

import pytest

from shortener.fetcher import Limits, limits, trace, tracing
from tests.support.webserver import Reply
from urlcore import parse

from .following import LOOPBACK, drip, ending, follow

OK = b"HTTP/1.1 200 OK\r\n"
GZIP = {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(("first", "status"), [(OK + b"Slow: ", None), (OK + b"\r\n", 200)])
def test_a_slow_drip_times_out_with_the_hops_so_far(server, first, status):
    server.route("/slow", Reply(None, body=drip(server, first)))
    result = follow(server.redirect("/", "/slow"), seconds=1)
    assert ending(result) == ("unreachable", "timeout")
    assert [hop.status for hop in result.hops] == [302, status]


def test_the_deadline_covers_all_hops_together(server):
    def dawdle(request):
        server.stopping.wait(0.1)
        return Reply(302, {"Location": f"/?{len(server.requests)}"})

    assert ending(follow(server.route("/", dawdle), seconds=0.5)) == ("unreachable", "timeout")


def test_a_hanging_lookup_leaves_the_loop_free_to_time_out(server, dns):
    dns["slow.test"] = lambda: server.stopping.wait(20) and ["127.0.0.1"]
    assert ending(follow(server.url(host="slow.test"), seconds=0.2)) == ("unreachable", "timeout")


def test_pages_are_read_off_the_event_loop(server, monkeypatch):
    def name_thread(*arguments):
        return tracing.Page(threading.current_thread().name)

    monkeypatch.setattr(tracing, "read_page", name_thread)
    assert follow(server.page("/", "")).title.startswith("fetcher-html")


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (OK, b"A: b\r\n"),
        (OK + b"A: ", b"b"),
        (b"", b"HTTP/1.1 103 Early Hints\r\nA: " + b"b" * 200 + b"\r\n\r\n"),
        (OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(b"")[:10], b"\0\0\0\xff\xff"),
    ],
    ids=["headers", "one-header", "interim-answers", "empty-gzip-blocks"],
)
def test_an_endless_flood_is_cut_off(server, first, again):
    url = server.route("/", Reply(None, body=chain([first], repeat(again * 1000))))
    assert ending(follow(url)) == ("unreachable", "bad-response")


def test_an_endless_page_arrives(server):
    url = server.route("/", Reply(body=chain([b"<title>Long</title>"], repeat(b" " * 65536))))
    assert follow(url).title == "Long"


@pytest.mark.parametrize(("headers", "encode"), [({}, bytes), (GZIP, gzip.compress)])
def test_exactly_256_kib_are_read(server, headers, encode):
    body = b"<title>abc".rjust(256 * 1024) + b"def</title>"
    assert follow(server.route("/", Reply(200, headers, encode(body)))).title == "abc"


def test_a_decompression_bomb_is_never_inflated(server):
    url = server.route("/", Reply(200, GZIP, gzip.compress(b"<title>B</title>".ljust(50_000_000))))
    tracemalloc.start()
    try:
        assert follow(url).title == "B"
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("bound", "other_host"), [("connections_per_host", "arrived"), ("connections", "unreachable")]
)
def test_a_trace_waits_for_a_slot_within_its_deadline(server, dns, bound, other_host):
    dns["other.test"] = ["127.0.0.1"]
    server.route("/slow", lambda request: Reply(body=drip(server)))

    def start(url, seconds):
        chosen = Limits(seconds=seconds, **{bound: 2})
        return asyncio.create_task(trace(parse(url), LOOPBACK, limits=chosen))

    async def crowd():
        holders = [start(server.url("/slow"), 30) for _ in range(2)]
        async with asyncio.timeout(20):
            while len(server.requests) < 2:
                await asyncio.sleep(0.01)
        same, other = start(server.url("/same"), 0.1), start(server.url(host="other.test"), 1)
        assert ending(await same) == ("unreachable", "busy")
        assert (await other).outcome == other_host
        waiting = start(server.url("/later"), 30)
        await asyncio.sleep(0)
        holders[0].cancel()
        assert (await waiting).outcome == "arrived"

    asyncio.run(crowd())
    assert "/same" not in server.targets


def test_no_slot_outlives_its_traces(server):
    follow(server.url())
    gc.collect()
    assert not limits._semaphores
