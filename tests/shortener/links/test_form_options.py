from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Group

from shortener.identity.actors import Actor
from shortener.links.models import Link

pytestmark = pytest.mark.django_db


def send(client, **fields):
    return client.post("/", {"url": "example.org"} | fields)


def test_options_are_stored(client, member):
    client.force_login(member)
    team = member.groups.create(name="Press")
    options = {"max_visits": 3, "preview_first": "on", "skip_trace": "on", "group": team.pk}
    send(client, title="Menu", tags="b, a,,b", **options)
    link = Link.objects.get()
    assert (link.title, [tag.name for tag in link.tags.all()]) == ("Menu", ["a", "b"])
    assert (link.visits_left, link.preview_first, link.group) == (3, True, team)
    assert (link.may_trace, link.trace_due_at) == (False, None)


def test_anonymous_creator_can_neither_skip_the_trace_nor_name_a_group(client):
    assert "skip_trace" not in client.get("/").text
    send(client, skip_trace="on", group=Group.objects.create(name="Press").pk)
    assert Link.objects.values_list("may_trace", "group").get() == (True, None)


@pytest.mark.parametrize(
    ("typed", "zone", "in_utc"),
    [
        ("2090-07-01T12:00", "Europe/Vienna", (2090, 7, 1, 10, 0)),
        ("2090-01-01T12:00", "Europe/Vienna", (2090, 1, 1, 11, 0)),
        ("2090-10-29T02:30", "Europe/Vienna", (2090, 10, 29, 0, 30)),
        ("2090-01-01 12:00", "Asia/Kathmandu", (2090, 1, 1, 6, 15)),
        ("2090-01-01T12:00-05:00", "Europe/Vienna", (2090, 1, 1, 17, 0)),
        ("2090-01-01T12:00", "", (2090, 1, 1, 12, 0)),
    ],
)
def test_expiry_honours_its_time_zone(client, typed, zone, in_utc):
    send(client, expires_at=typed, time_zone=zone)
    assert Link.objects.get().expires_at == datetime(*in_utc, tzinfo=UTC)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("expires_at", "2090-03-26T02:30", "skip this time"),
        ("expires_at", "2090-02-30T12:00", "date and time"),
        ("expires_at", "soon", "date and time"),
        ("expires_at", "0001-01-01T00:00", "in the past"),
        ("expires_at", "9999-12-31T23:59", "too far"),
        ("max_visits", "0", "between 1 and"),
        ("max_visits", "9" * 30, "between 1 and"),
        ("max_visits", "many", "whole number"),
        ("title", "x" * 501, "the limit is 500"),
    ],
)
def test_bad_option_is_unfolded_explained_and_kept(client, field, value, cause):
    answer = send(client, time_zone="Europe/Vienna", **{field: value})
    assert cause in answer.context["form"].errors[field][0]
    for kept in (f'value="{value}"', "<option selected>Europe/Vienna<", 'class="options" open'):
        assert kept in answer.text
    assert not Link.objects.exists()


def test_unknown_time_zone_is_refused(client):
    answer = send(client, expires_at="2090-01-01T12:00", time_zone="Mars/Olympus")
    assert answer.context["form"].has_error("time_zone")


def test_member_is_offered_their_existing_link(client, member, make_link):
    make_link("https://example.org/", slug="anothers")
    client.force_login(member)
    assert send(client, slug="first").status_code == 302
    assert send(client, url="HTTPS://EXAMPLE.org:443/").context["existing"].slug == "first"
    assert send(client, another="").status_code == send(client, slug="third").status_code == 302
    assert member.links.count() == 3


def test_ended_link_is_not_offered(client, member, make_link):
    make_link("https://example.org/", by=Actor(member))
    Link.objects.update(visits_left=0)
    client.force_login(member)
    assert send(client).status_code == 302


def test_members_only_asks_to_sign_in_and_keeps_the_address(client, settings, member):
    settings.PLAINLINK_CREATE = "members"
    assert 'name="url"' not in client.get("/").text
    answer = send(client)
    assert (answer.status_code, answer.context["after_sign_in"]) == (401, "/?url=example.org")
    client.force_login(member)
    assert send(client).status_code == 302


def test_review_is_announced_before_and_beside_the_qr_code(client, settings):
    settings.PLAINLINK_CREATE = "review"
    assert "once a moderator has approved it" in client.get("/").text
    assert "Do not print it yet" in client.get(send(client)["Location"]).text
