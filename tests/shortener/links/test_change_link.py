from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.accounts.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.links.refusals import Refusal
from shortener.moderation import decisions

OWN = [
    "http://short.example/x",
    "HTTPS://SHORT.example.:8443/x",
    "ｓｈｏｒｔ。example",
    "http://%73hort.example/",
    "https://www.google.com/url?q=http://short.example/x",
]


@pytest.mark.parametrize("url", OWN)
def test_link_cannot_lead_back_here_when_made_or_edited(make_link, url):
    for attempt in (make_link, lambda url: change_link(make_link(), by=OPERATOR, url=url)):
        with pytest.raises(Refusal) as caught:
            attempt(url)
        assert caught.value.code == "own-host"


def test_private_own_host_is_told_apart_by_its_port(make_link, settings):
    settings.PLAINLINK_URL = "http://127.0.0.1:8000"
    settings.PLAINLINK_INTRANET = True
    assert make_link("http://127.0.0.1:8001/").status == "active"
    for spelling in ("localhost", "2130706433", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"):
        with pytest.raises(Refusal, match="leads back"):
            make_link(f"http://{spelling}:8000/x")


def test_next_visit_reaches_the_changed_destination(make_link, client):
    link = make_link()
    assert client.get(link.short_url)["Cache-Control"] == "no-store"
    change_link(link, by=OPERATOR, url="example.net/new")
    assert client.get(link.short_url)["Location"] == "https://example.net/new"


def test_changed_destination_lifts_no_block_and_keeps_no_approval(make_link):
    link = make_link()
    Link.objects.update(approved_at=timezone.now())
    decisions.block(Link.objects.all(), by=OPERATOR)
    assert change_link(link, by=OPERATOR, url="https://pаypal.com/").status == "blocked"
    decisions.unblock(Link.objects.all(), by=OPERATOR)
    assert Link.objects.get().status == "warned"


def test_refused_change_stores_nothing(make_link):
    link = make_link(tags=["old"])
    with pytest.raises(Refusal):
        change_link(link, by=OPERATOR, title="New", tags=["new"], url="javascript:1")
    stored = Link.objects.get()
    assert (stored.title, [tag.name for tag in stored.tags.all()]) == ("", ["old"])


def test_raised_limit_remembers_the_visits_spent(make_link, client):
    link = make_link(max_visits=1)
    client.get(link.short_url)
    assert change_link(link, by=OPERATOR, max_visits=3).visits_left == 2


def test_anonymous_creator_cannot_change_a_link(make_link):
    with pytest.raises(Refusal, match="cannot be changed"):
        change_link(make_link(by=Actor()), by=Actor(), url="example.net")


@pytest.mark.parametrize(
    "option",
    [
        {"title": "a\0"},
        {"title": "x" * 501},
        {"tags": ["\ud800"]},
        {"tags": map(str, range(51))},
        {"max_visits": 0},
        {"max_visits": 2**31},
        {"expires_at": timezone.now() - timedelta(seconds=1)},
        {"expires_at": timezone.now().replace(tzinfo=None, year=2999, day=1)},
    ],
)
def test_unfit_option_is_refused_by_name(make_link, option):
    with pytest.raises(Refusal) as caught:
        make_link(**option)
    assert [caught.value.field] == list(option)


def test_link_wrapped_deeper_than_we_look_is_refused(make_link):
    with pytest.raises(Refusal, match="wrapped too many times"):
        make_link("https://www.google.com/url?q=" * 11 + "https://example.org/")
