"""Reserving a link, its start, and its message after expiry."""

import re
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from shortener import fetcher
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.moderation import decisions, queue, reports
from shortener.tracing.rechecks import record_trace
from tests.shortener.link_options.conftest import OURS, SECRET
from tests.support.waiting import eventually


def in_days(days):
    return timezone.now() + timedelta(days=days)


def test_a_reserved_link_can_be_printed_and_works_once_it_has_a_destination(api, client, signed_in):
    made = api("post", "links", {"reserved": True, "slug": "poster"}).json()
    assert (made["status"], made["url"], made["reserved"]) == ("scheduled", None, True)
    assert client.get("/-/qr/poster.svg").status_code == 200
    waiting = client.get("/poster")
    assert (waiting.status_code, "has not started yet" in waiting.text) == (404, True)
    assert not queue.waiting().exists()
    for page in ("/-/links", f"/-/links/{Link.objects.get().pk}"):
        text = signed_in.get(page).text
        assert "reserved" in text.lower()
        assert not re.search("repair|Do not print", text)
    assert len(api("get", "links?status=scheduled").json()["items"]) == 1

    changed = api("patch", "links/poster", {"url": SECRET}).json()
    assert (changed["status"], changed["reserved"]) == ("active", False)
    assert client.get("/poster")["Location"] == SECRET
    assert api("patch", "links/poster", {"reserved": True}).json()["code"] == "invalid-reserved"


def test_the_form_reserves_a_name_and_shows_visitors_none_of_these_options(signed_in, client):
    result = signed_in.post("/", {"slug": "poster", "reserved": "on"}, follow=True)
    assert "This link is reserved" in result.text
    for name in ("reserved", "starts_at", "ended_message", "password"):
        assert f'name="{name}"' in signed_in.get("/").text
        assert f'name="{name}"' not in client.get("/").text


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "url"),
        ({"reserved": True, "url": SECRET}, "reserved"),
        ({"url": SECRET, "starts_at": "2999-01-01T00:00"}, "starts_at"),
        ({"url": SECRET, "starts_at": "0001-01-01T00:00+12:00"}, "starts_at"),
        ({"url": SECRET, "starts_at": in_days(2), "expires_at": in_days(1)}, "expires_at"),
        ({"url": SECRET, "ended_message": "x" * 501}, "ended_message"),
        ({"url": SECRET, "password": "  "}, "password"),
    ],
)
def test_a_refusal_names_its_field_alone_and_in_a_batch(api, body, field):
    assert api("post", "links", body).json()["field"] == field
    refused, made = api("post", "batch", {"links": [body, {"reserved": True}]}).json()["results"]
    assert (refused["field"], made["status"]) == (field, "scheduled")


def test_these_options_need_a_token(api):
    for more in ({"password": "x"}, {"starts_at": in_days(1)}, {"ended_message": "Over"}):
        assert api("post", "links", {"url": SECRET} | more, user=None).status_code == 401


def test_a_misspelt_option_makes_no_link(make_link):
    with pytest.raises(TypeError):
        make_link(pasword="sesame")


def test_a_start_cannot_be_moved_past_the_expiry(api, make_link, owner):
    link = make_link(by=owner, expires_at=in_days(1))
    answer = api("patch", f"links/{link.slug}", {"starts_at": in_days(2)})
    assert answer.json()["code"] == "invalid-starts-at"


def test_nothing_shows_the_destination_or_site_before_the_start(api, client, make_link, owner):
    link = make_link(SECRET, by=owner, slug="soon", starts_at=in_days(1))
    answers = [client.get(path, headers=OURS) for path in ("/soon", "/soon+", "/-/go/soon")]
    answers += [client.head("/soon"), client.post("/-/go/soon", headers=OURS)]
    assert {answer.status_code for answer in answers} == {404}
    answers += [
        api("get", "links/soon", user=None),
        api("post", "expand", {"url": link.short_url, "follow": True}, user=None),
        client.get("/yourls-api.php?action=expand&shorturl=soon&format=json"),
    ]
    assert not [answer for answer in answers if "example.org" in str(answer.serialize())]


def test_the_form_keeps_the_start_in_its_zone_when_only_the_expiry_changes(signed_in):
    times = {"url": SECRET, "starts_at": "2100-07-01T10:00", "time_zone": "Europe/Berlin"}
    signed_in.post("/", times)
    page = f"/-/links/{Link.objects.get().pk}"
    signed_in.post(page, times | {"expires_at": "2100-07-02T10:00"})
    link = Link.objects.get()
    assert (link.starts_at.hour, link.expires_at.hour, link.expiry_zone) == (8, 8, "Europe/Berlin")
    signed_in.post(page, times)
    assert 'value="2100-07-01T10:00"' in signed_in.get(page).text


def test_a_page_that_is_missing_before_the_start_is_checked_again_at_the_start(make_link):
    link = make_link(starts_at=timezone.now() + timedelta(minutes=5))
    record_trace(link, fetcher.Trace((fetcher.Hop(link.url, 404, "start"),), "arrived"))
    assert abs(link.trace_due_at - link.starts_at) < timedelta(seconds=1)


def test_a_report_about_a_reserved_link_can_be_dismissed(make_link):
    link = make_link("", reserved=True)
    reports.report({link.pk}, "spam", "", by=Actor())
    decisions.approve(queue.waiting(), by=OPERATOR)
    assert not queue.waiting().exists()


def test_the_message_is_text_after_expiry_and_can_be_reported_and_blocked(client, make_link):
    link = make_link(slug="sale", ended_message="<b>Over</b>", max_visits=1)
    assert "Over" not in client.get("/sale+").text
    client.get("/sale")
    ended = client.get("/sale")
    assert (ended.status_code, "&lt;b&gt;Over" in ended.text) == (410, True)
    assert "Ask the person" not in ended.text
    reports.report({link.pk}, "spam", "", by=Actor())
    decisions.block(queue.waiting(), by=OPERATOR)
    assert "Over" not in client.get("/sale").text


@pytest.mark.slow
def test_workers_open_a_link_on_time_and_close_a_cached_one(live, make_link):
    server = live()
    link = make_link(SECRET, slug="soon", starts_at=timezone.now() + timedelta(seconds=2))

    def statuses():
        paths = ("/soon", "/soon+", "/-/go/soon")
        return [server.request(path, headers=OURS).status for path in paths * 4]

    assert statuses() == [404] * 12
    time.sleep((link.starts_at - timezone.now()).total_seconds())
    assert statuses() == [302, 200, 302] * 4
    change_link(link, by=OPERATOR, starts_at=in_days(1))
    eventually(lambda: statuses() == [404] * 12, 5)
    change_link(link, by=OPERATOR, starts_at=None)
    assert statuses() == [302, 200, 302] * 4
    change_link(link, by=OPERATOR, password="sesame")
    eventually(lambda: statuses() == [200] * 12, 5)
    assert statuses() == [200] * 12
    assert "zq-" not in server.request("/soon+").text


@pytest.mark.parametrize("field", ["starts_at", "expires_at"])
def test_a_time_may_have_an_offset_that_postgresql_refuses(api, field):
    body = {"url": "https://example.org/", "slug": "far", field: "2999-01-01T00:00:00-16:16"}
    assert api("post", "links", body).json()[field] == "2999-01-01T16:16:00Z"
    assert api("patch", "links/far", {field: "2999-01-02T23:00:00+23:00"}).status_code == 200
    assert api("get", "links/far").json()[field] == "2999-01-02T00:00:00Z"
