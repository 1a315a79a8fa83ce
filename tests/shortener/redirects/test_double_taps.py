"""A second tap on "Go on" gets the first one's answer, and no one else does."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.identity.actors import OPERATOR
from shortener.links.domains.changes import add_domain
from shortener.links.domains.models import Domain
from shortener.links.models import Link
from shortener.moderation import decisions
from tests.shortener.redirects.stored import query

URL = "https://example.org/page"
OURS = {"Sec-Fetch-Site": "same-origin"}
both_ways = pytest.mark.parametrize("password", ["", "sésame"], ids=["button", "password"])


def button_in(page):
    return html.unescape(re.search(r'id="go"[^>]* (?:href|action)="([^"]*)"', page.text)[1])


def open_page(client, password=""):
    """Returns a function that taps the page's button."""
    page = client.get("/x+", headers={"Referer": "https://example.net/"})
    if not password:
        return lambda **headers: client.get(button_in(page), headers=OURS | headers)
    key = re.search(r'name="page_key" value="(.+?)"', page.text)[1]
    return lambda typed=password: client.post(button_in(page), {"password": typed, "page_key": key})


@both_ways
def test_a_double_tap_uses_one_visit_and_gets_through_even_on_the_last(make_link, client, password):
    link = make_link(URL, by=OPERATOR, slug="x", max_visits=2, password=password)
    for left in (1, 0):
        tap = open_page(client, password)
        answers = [tap(), tap()]
        assert [(each["Location"], each.cookies) for each in answers] == [(URL, {})] * 2
        assert Link.objects.get().visits_left == left
    assert list(link.referrers.values_list("site", "clicks")) == [("example.net", 2)]


@both_ways
def test_another_person_and_a_later_repeat_find_the_link_used_up(
    make_link, client, monkeypatch, password
):
    make_link(URL, by=OPERATOR, slug="x", max_visits=1, password=password)
    mine, theirs = open_page(client, password), open_page(client, password)
    assert mine()["Location"] == URL
    assert theirs().status_code == 410
    later = timezone.now() + timedelta(seconds=6)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert mine().status_code == 410


@both_ways
def test_a_block_stops_the_second_tap(make_link, client, password):
    make_link(URL, by=OPERATOR, slug="x", max_visits=1, password=password)
    tap = open_page(client, password)
    assert tap()["Location"] == URL
    decisions.block(Link.objects.all(), by=OPERATOR)
    assert tap().status_code == 410


def test_the_second_tap_needs_the_password_too(make_link, client):
    make_link(URL, by=OPERATOR, slug="x", max_visits=1, password="sésame")
    tap = open_page(client, "sésame")
    assert [tap(each).status_code for each in ("wrong", "sésame", "wrong")] == [403, 303, 410]


def test_a_prefetch_of_the_button_does_not_make_the_tap_free(make_link, client):
    make_link(URL, slug="x", max_visits=1)
    tap = open_page(client)
    tap(**{"Sec-Purpose": "prefetch"})
    assert (tap()["Location"], Link.objects.get().visits_left) == (URL, 0)


def test_a_key_opens_no_other_link(make_link, client):
    make_link(URL, slug="x", max_visits=1)
    make_link(URL, slug="y", max_visits=1)
    client.get("/y")
    button = button_in(client.get("/x+"))
    assert client.get(button, headers=OURS).status_code == 302
    assert client.get(button.replace("/x?", "/y?"), headers=OURS).status_code == 410


def test_a_double_tap_works_where_another_domains_link_is_checked(make_link, client):
    add_domain(Domain(address="https://go.example.com"), by=OPERATOR)
    link = make_link(URL, by=OPERATOR, slug="x", domain="go.example.com", max_visits=1)
    button = button_in(client.get("/expand", {"url": link.short_url}))
    assert [client.get(button, headers=OURS).status_code for _twice in range(2)] == [302, 302]


def test_taps_that_reach_several_workers_at_once_use_one_visit(server):
    slug = server.shorten(URL, max_visits=2, preview_first=True)
    button = button_in(server.visit(slug))
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda _: server.request(button, headers=OURS).status, range(6))
    assert list(answers) == [302] * 6
    assert query(server, f"SELECT visits_left FROM shortener_link WHERE slug = '{slug}'") == [(1,)]
