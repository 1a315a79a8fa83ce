"""We do not use up an address that works only once, and that hides nothing from visitors."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from shortener.fetcher import Reach
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link, delete_link
from shortener.links.models import Link, LinkEvent
from shortener.moderation import decisions, reports
from shortener.tracing.rechecks import trace_due_links
from shortener.tracing.schedule import hasten_busy_links
from tests.support.members import bearer

pytestmark = pytest.mark.usefixtures("loopback")

RESET = "/reset?token=Zk3q9XvB7mT2"
OURS = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture
def address(web):
    web.page("/reset", "")
    return web.url(RESET)


@pytest.fixture
def requested(web, monkeypatch):
    """Lets a minute pass, runs the background's traces, and says whether we opened the address."""

    def run():
        later = timezone.now() + timedelta(minutes=1)
        monkeypatch.setattr(timezone, "now", lambda: later)
        hasten_busy_links()
        trace_due_links()
        return RESET in web.targets

    return run


def test_no_way_in_traces_it(address, client, member, make_link, requested, tmp_path):
    def call(path, body):
        client.post(f"/api/v1/{path}", body, "application/json", headers=bearer(member))

    result = client.post("/", {"url": address}, follow=True)
    assert "looks as if it works only once" in result.text
    call("links", {"url": address})
    call("batch", {"links": [{"url": address}]})
    client.get("/yourls-api.php", {"action": "shorturl", "url": address, "keyword": "yourls"})
    (tmp_path / "links.csv").write_text(f"slug,url\nimported,{address}\n")
    call_command("importlinks", str(tmp_path / "links.csv"))
    change_link(make_link(by=OPERATOR), by=OPERATOR, url=address)
    assert Link.objects.filter(url=address).count() == 6
    assert not requested()


def test_nothing_that_its_owner_does_traces_it(address, client, member, make_link, requested):
    owner = Actor(member)
    link = make_link(address, by=owner, may_trace=False)
    change_link(link, by=owner, may_trace=True)
    assert not requested()
    delete_link(link, by=owner)
    change_link(link, by=owner, deleted=False)
    client.force_login(member)
    client.post(f"/-/links/{link.pk}/check")
    assert "works only once" in client.get(f"/-/links/{link.pk}").text
    assert not requested()


def test_following_the_short_link_stops_before_it(address, client, make_link, requested, web):
    link = make_link(address)
    make_link(web.redirect("/outer", link.short_url))
    body = {"url": link.short_url, "follow": True}
    assert client.post("/api/v1/expand", body, "application/json").json()["complete"] is False
    assert not requested()
    assert web.targets == ["/outer"]


def test_an_anonymous_link_shows_its_preview_until_it_is_traced(
    address, client, make_link, requested, web
):
    make_link(address, by=Actor(), slug="x")
    assert "looks as if it works only once" in client.get("/x").text
    client.head("/-/go/x", headers=OURS)
    client.get("/-/go/x", headers=OURS | {"User-Agent": "curl/8"})
    client.get("/-/go/x", headers=OURS | {"Sec-Purpose": "prefetch"})
    assert not requested()
    assert client.get("/-/go/x", headers=OURS)["Location"] == address
    assert LinkEvent.objects.count() == 1
    trace_due_links()
    assert (web.targets, client.get("/x").status_code) == ([], 200)
    assert requested()
    assert client.get("/x").status_code == 302


@pytest.mark.parametrize("password", ["", "sésame"])
def test_a_members_link_needs_no_preview_and_is_traced_after_its_first_visit(
    address, client, make_link, member, requested, password
):
    make_link(address, by=Actor(member), slug="x", password=password)
    assert not requested()
    answer = client.post("/-/go/x", {"password": password}) if password else client.get("/x")
    assert answer["Location"] == address
    assert requested()


def test_a_visit_does_not_turn_tracing_on(address, client, make_link, member, requested):
    make_link(address, by=Actor(member), slug="x", may_trace=False)
    assert client.get("/x").status_code == 302
    assert not requested()


def test_with_the_fetcher_off_the_preview_ends_with_the_first_visit(
    address, client, make_link, settings
):
    make_link(address, by=Actor(), slug="x")
    settings.PLAINLINK_FETCH = Reach.parse("off")
    assert client.get("/x").status_code == 200
    client.get("/-/go/x", headers=OURS)
    assert client.get("/x").status_code == 302


@pytest.mark.parametrize(
    "suspect",
    [
        lambda link: reports.report({link.pk}, "phishing", "", by=Actor()),
        lambda link: decisions.approve(Link.objects.all(), by=OPERATOR, warn=True),
        lambda link: decisions.force_trace(Link.objects.all(), by=OPERATOR),
    ],
    ids=["report", "warning", "forced"],
)
def test_suspicion_ends_the_wait(address, make_link, requested, web, suspect):
    link = make_link(address)
    assert not requested()
    suspect(link)
    trace_due_links()
    assert web.targets == [RESET]


def test_a_link_with_a_danger_does_not_wait_nor_can_an_edit_make_it(
    address, client, make_link, requested
):
    link = make_link(f"https://pаypal.com{RESET}", by=OPERATOR)
    assert "works only once" not in client.get(link.preview_url).text
    change_link(link, by=OPERATOR, url=address)
    assert requested()


def test_the_fast_lane_leaves_the_first_visit_to_django(live, make_link, member):
    server, link = live(), make_link(f"https://example.org{RESET}", by=Actor(member))
    assert server.visit(link.slug, headers={"User-Agent": "curl/8"}).status == 302
    assert "works only once" in server.request(f"/{link.slug}+").text
    assert server.visit(link.slug).status == 302
    assert "works only once" not in server.request(f"/{link.slug}+").text


def test_an_untraced_link_of_an_earlier_release_waits_too(address, client, make_link, requested):
    make_link(address, by=OPERATOR, slug="x")
    Link.objects.update(postponement=None)
    assert not requested()
    client.get("/x")
    assert requested()


def test_a_trace_stops_before_a_one_time_address_that_it_is_sent_to(
    address, client, make_link, requested, web
):
    make_link(web.redirect("/click", address), by=Actor(), slug="x")
    assert not requested()
    assert not requested()
    assert web.targets == ["/click"]
    assert "our visit could use it up" in client.get("/x").text
    client.get("/-/go/x", headers=OURS)
    assert requested()
    assert client.get("/x").status_code == 302


def test_a_redirect_to_a_one_time_address_does_not_shield_a_reported_link(
    address, make_link, requested, web
):
    link = make_link(web.redirect("/click", address))
    reports.report({link.pk}, "phishing", "", by=Actor())
    assert requested()
