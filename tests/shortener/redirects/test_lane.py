"""The fast lane in a real gunicorn with two workers."""

import os
import signal
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPException

import pytest

from shortener.identity.actors import Actor
from shortener.links.change import change_link, delete_link
from tests.shortener.redirects.stored import query, stored_clicks
from tests.support.waiting import eventually

URL = "https://example.org/page"
MASTODON = "http.rb/5.1.1 (Mastodon/4.2.10; +https://social{}.example/)"


def visits(server, slug, count=40, **options):
    """Concurrent, so that they reach every worker."""
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda _: server.visit(slug, **options), range(count)))


def statuses(server, slug, **options):
    return Counter(answer.status for answer in visits(server, slug, **options))


def test_new_link_works_at_once_though_its_slug_was_just_asked_for(server):
    assert statuses(server, "fresh") == {404: 40}
    server.shorten(URL, slug="fresh")
    assert statuses(server, "fresh") == {302: 40}


def test_cached_link_is_not_read_again(server):
    slug = server.shorten(URL)
    visits(server, slug)
    query(server, f"UPDATE shortener_link SET url = 'https://example.net/' WHERE slug = '{slug}'")
    assert URL in {answer.headers["Location"] for answer in visits(server, slug)}


@pytest.mark.parametrize("rule", [False, True])
def test_blocked_link_stops_redirecting_on_every_worker(server, rule):
    slug = server.shorten(f"https://www.blocked-{rule}.example/")
    target = ["--domain", f"blocked-{rule}.example"] if rule else [slug]
    assert statuses(server, slug) == {302: 40}
    server.manage("block", *target)
    eventually(lambda: statuses(server, slug) == {410: 40})
    server.manage("unblock", *target)
    assert statuses(server, slug) == {302: 40}


def test_last_of_many_racing_edits_wins_on_every_worker(live, make_link, member):
    server, owner = live(workers=2), Actor(member)
    link = make_link(by=owner)
    with ThreadPoolExecutor(1) as background:
        load = background.submit(visits, server, link.slug, 1500)
        number = 0
        while not load.done():
            number += 1
            change_link(link, by=owner, url=f"https://example.org/{number}")
    assert {answer.status for answer in load.result()} == {302}
    eventually(lambda: {one.headers["Location"] for one in visits(server, link.slug)} == {link.url})
    delete_link(link, by=owner)
    eventually(lambda: statuses(server, link.slug) == {410: 40})


def test_cached_link_expires_exactly(server):
    end = datetime.now(UTC) + timedelta(seconds=3)
    slug = server.shorten(URL, expires_at=end.isoformat())
    while (sent := datetime.now(UTC)) < end + timedelta(seconds=0.2):
        status = server.visit(slug).status
        if sent >= end:
            assert status == 410
        elif datetime.now(UTC) < end:
            assert status == 302


def test_visit_limit_is_exact_under_concurrent_visits(server):
    slug = server.shorten(URL, max_visits=7)
    assert statuses(server, slug) == {302: 7, 410: 33}
    assert stored_clicks(server, slug) == (7, 0)


@pytest.mark.parametrize("options", [{}, {"max_visits": 2}], ids=["lane", "django"])
def test_only_people_are_clicks(server, options):
    slug = server.shorten(URL, **options)
    server.visit(slug, method="HEAD")
    server.request(f"/{slug}+")
    for header in ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"):
        assert server.visit(slug, headers={header: "prefetch"}).status == 302
    for number in range(50):
        server.visit(slug, headers={"User-Agent": MASTODON.format(number)})
    server.visit(slug, headers={"Referer": f"https://www.{slug}.example/page"})
    eventually(lambda: stored_clicks(server, slug) == (1, 50))
    sites = f"SELECT clicks FROM shortener_referrerclicks WHERE site = '{slug}.example'"
    assert query(server, sites) == [(1,)]


def test_pipelined_requests_are_answered_in_order(server):
    slug = server.shorten(URL)
    visits(server, slug)
    heads = [f"GET /{path} HTTP/1.1\r\nHost: x\r\n" for path in (slug, "nothing", slug, slug)]
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(("\r\n".join(heads) + "Connection: close\r\n\r\n").encode())
        answers = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == [b"302", b"404", b"302", b"302"]


def test_worker_answers_a_cached_link_without_going_through_asgi(server):
    """Only speed depends on the worker's shortcut, so no other test would miss it.

    The order of the headers shows who wrote an answer: uvicorn puts `date` first, and the
    shortcut puts it last. A request that closes its connection never takes the shortcut.
    """

    def places_of_date(**headers):
        answers = visits(server, slug, headers=headers)
        assert {answer.status for answer in answers} == {302}
        names = [answer.headers.keys() for answer in answers]
        return {{each[0]: "first", each[-1]: "last"}["date"] for each in names}

    slug = server.shorten(URL)
    assert places_of_date(Connection="close") == {"first"}
    # Each worker's first visit fills its cache through ASGI.
    eventually(lambda: places_of_date() == {"last"}, 10)


def test_size_limits_hold_for_cached_links_too(server):
    slug = server.shorten(URL)
    visits(server, slug)
    assert server.visit(slug, headers={"X-Padding": "x" * 70_000}).status == 431
    assert server.visit(slug, headers={"Content-Length": "30000000"}).status == 413


@pytest.mark.parametrize(
    "stop", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow)]
)
def test_reload_and_stop_under_load_lose_no_click(new_server, stop):
    def visit_until_stopped(_):
        served = 0
        while server.process.poll() is None:
            with suppress(OSError, HTTPException):
                served += server.visit(slug).status == 302
        return served

    with ThreadPoolExecutor(3) as pool, new_server(workers=2, preloaded=False) as server:
        slug = server.shorten(URL)
        served = pool.map(visit_until_stopped, range(3))
        eventually(lambda: stored_clicks(server, slug)[0])
        os.kill(server.process.pid, signal.SIGHUP)
        eventually(lambda: server.log.read_text().count("startup complete") == 4, 90)
        eventually(lambda: server.log.read_text().count("shutdown complete") == 2)
        os.kill(server.process.pid, stop)
        total = sum(served)
        assert stored_clicks(server, slug) == (total, 0)
        assert "Traceback" not in server.log.read_text()
