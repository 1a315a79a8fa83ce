from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.fetcher import Hop, Outcome, Trace
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.moderation import decisions
from shortener.tracing.rechecks import record_trace
from tests.shortener.moderation.steps import add_rule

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


def test_limit_cannot_fall_below_the_visits_spent(make_link):
    link = make_link(max_visits=10)
    Link.objects.update(visits_left=2)
    with pytest.raises(Refusal, match="already used: 8"):
        change_link(link, by=OPERATOR, max_visits=7)
    assert change_link(link, by=OPERATOR, max_visits=8).status == "expired"
    assert change_link(link, by=OPERATOR, max_visits=10).visits_left == 2


@pytest.mark.parametrize(
    "change",
    [{"url": "example.net"}, {"title": "New"}, {"tags": ["a"]}, {"max_visits": 1}]
    + [{"preview_first": True}, {"may_trace": False}]
    + [{"expires_at": timezone.now() + timedelta(days=9)}],
)
def test_only_a_real_change_marks_a_link_as_edited(make_link, change):
    link = make_link(title="Old", tags=["a", "b"])
    same = {"url": "EXAMPLE.org/page", "title": " Old ", "tags": ["b", "a"], "max_visits": None}
    assert change_link(link, by=OPERATOR, **same).edited_at is None
    assert change_link(link, by=OPERATOR, **change).edited_at


def traced(link, *addresses, outcome=Outcome.ARRIVED):
    link.refresh_from_db()
    hops = [Hop(link.url, 302, "start"), *(Hop(url, 200, "redirect") for url in addresses)]
    record_trace(link, Trace(tuple(hops), outcome))
    return link


@pytest.mark.parametrize(
    "edit",
    ["example.org/page#a", "example.org/page?a", "http://www.example.org/other"]
    + ["https://www.google.com/url?q=https://example.org/page"],
)
@pytest.mark.parametrize(
    ("hop", "status"),
    [("https://xn--pypal-4ve.com/", "warned"), ("https://example.net/", "pending")],
)
def test_edit_on_the_same_site_keeps_what_was_traced_until_a_new_trace(
    make_link, client, edit, hop, status
):
    add_rule("example.net", "review")
    link = traced(make_link(), hop)
    for url in (edit, "example.org/again"):
        assert change_link(link, by=OPERATOR, url=url).status == status
    assert client.get(link.preview_url).status_code < 500
    assert traced(link, outcome=Outcome.UNREACHABLE).status == status
    assert traced(link).status == "active"


def test_edit_to_another_site_drops_what_was_traced(make_link):
    link = traced(make_link(), "https://xn--pypal-4ve.com/")
    assert change_link(link, by=OPERATOR, url="example.net").status == "active"
    assert not link.stops.exists()


def test_edit_drops_the_dangers_of_the_old_address_itself(make_link):
    link = make_link("https://www.google.com/url?q=https://xn--pypal-4ve.com/")
    assert link.status == "warned"
    assert change_link(link, by=OPERATOR, url="www.google.com/maps").status == "active"
    assert (link.stops.count(), link.final_site) == (0, "")


def test_edit_on_the_same_site_does_not_hide_that_the_final_site_changed(make_link):
    link = traced(traced(make_link(), "https://example.net/"), "https://example.com/")
    change_link(link, by=OPERATOR, url="example.org/page#a")
    assert link.site_changed_at
    assert link.final_site == "example.com"


@pytest.mark.parametrize(
    "flag",
    [{"dangers": "lookalike:example.net"}, {"rule_verdict": "review"}]
    + [{"warned_at": timezone.now()}, {"site_changed_at": timezone.now()}],
)
@pytest.mark.parametrize("beside", [{}, {"url": "example.com"}])
def test_flagged_link_cannot_opt_out_of_tracing(make_link, flag, beside):
    link = make_link()
    Link.objects.update(**flag)
    with pytest.raises(Refusal, match="keep checking"):
        change_link(link, by=OPERATOR, may_trace=False, **beside)
    assert Link.objects.get().may_trace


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
