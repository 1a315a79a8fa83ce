"""What the nodes make of the browser's answers, which a scripted server gives here."""

import io
import json
from base64 import b64encode
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from shortener.fetcher import Limits, Reach
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import BrowserVisit, Link
from shortener.moderation import queue
from shortener.moderation.decisions import force_trace
from shortener.preview import pictures
from shortener.tracing import browser
from shortener.tracing.browser_visits import open_due_links
from shortener.tracing.rechecks import trace_due_links
from tests.shortener.moderation.steps import add_rule, only, report
from tests.support.members import bearer
from tests.support.webserver import Reply, WebServer

pytestmark = pytest.mark.usefixtures("loopback")
ELSEWHERE = "https://elsewhere.example/login"


def jpeg(size=(640, 400)):
    Image.new("RGB", size).save(file := io.BytesIO(), "JPEG")
    return b64encode(file.getvalue()).decode()


class ScriptedBrowser(WebServer):
    def goes_to(self, *addresses, **changes):
        def answer(request):
            hops = [{"url": json.loads(request.body)["url"], "status": 200, "via": "start"}]
            hops += [{"url": url, "status": 200, "via": "script"} for url in addresses]
            fields = {"hops": hops, "outcome": "arrived", "picture": jpeg()}
            return Reply(body=json.dumps(fields | changes))

        self.route("/trace", answer)


@pytest.fixture
def scripted(settings):
    with ScriptedBrowser() as server:
        settings.PLAINLINK_BROWSER = server.url()
        server.goes_to(ELSEWHERE)
        yield server


@pytest.fixture
def link(make_link, member, web):
    return make_link(web.page("/", "<title>Harmless</title>"), by=Actor(member))


@pytest.fixture
def expand(client, member):
    def call(url, headers=None):
        body = {"url": url, "browser": True}
        headers = bearer(member) if headers is None else headers
        return client.post("/api/v1/expand", body, "application/json", headers=headers)

    return call


def work(link):
    trace_due_links()
    open_due_links()
    return Link.objects.get(pk=link.pk)


def trace_now(link):
    force_trace(only(link), by=OPERATOR)
    return work(link)


def test_browser_opens_reported_links_and_incomplete_traces(scripted, link, make_link, web):
    work(link)
    assert scripted.requests == []
    report(link)
    assert work(link).final_site == "elsewhere.example"
    report(link)
    work(link)
    assert len(scripted.requests) == 1
    assert work(make_link(web.page("/wall", "", 429))).final_site == "elsewhere.example"


def test_only_a_moderator_overrides_an_opt_out(scripted, link, member):
    change_link(work(link), by=Actor(member), may_trace=False)
    report(link)
    work(link)
    assert scripted.requests == []
    assert trace_now(link).final_site == "elsewhere.example"


def test_nothing_waits_for_a_browser_that_is_not_set(link, expand, client, member):
    report(link)
    trace_now(link)
    assert not BrowserVisit.objects.exists()
    assert expand(link.url).json()["code"] == "no-browser"
    client.force_login(member)
    assert 'name="browser"' not in client.get("/expand", {"url": link.url}).text


def test_preview_shows_the_hops_and_names_cloaking(scripted, link, client):
    page = client.get(trace_now(link).preview_url).text
    assert (
        "Our browser ended at elsewhere.example, but our check without scripts ended at 1" in page
    )
    assert "Script in the page" in page
    assert "We run no scripts" not in page
    assert "picture" not in page


def test_page_for_browsers_and_a_redirect_for_checkers_is_cloaking(
    scripted, link, web, other, client
):
    web.redirect("/", other.page("/", ""))
    scripted.goes_to(obstacle="refresh")
    assert "Our browser ended at 127.0.0.1" in client.get(trace_now(link).preview_url).text


def test_browser_that_gives_up_on_the_way_is_no_cloaking(scripted, link, web, other, expand):
    web.redirect("/", other.page("/", ""))
    hops = [{"url": link.url, "status": None, "via": "start"}]
    scripted.goes_to(hops=hops, outcome="unreachable", reason="timeout")
    assert trace_now(link).final_site == "127.0.0.2"
    answer = expand(link.url).json()
    assert (answer["final_url"], answer["complete"]) == (other.url(), False)
    assert "cloaking" not in answer["summary"]


def test_only_a_whole_trace_by_the_browser_clears_what_it_found(scripted, link):
    add_rule("elsewhere.example")
    assert trace_now(link).status == "blocked"
    scripted.goes_to(outcome="unreachable", reason="timeout")
    link = trace_now(link)
    assert (link.status, link.final_site) == ("blocked", "elsewhere.example")
    scripted.route("/trace", Reply(503))
    link = trace_now(link)
    assert (link.status, link.final_site) == ("blocked", "elsewhere.example")
    assert link.site_changed_at is None
    assert link.browser_visit.due_at > timezone.now()
    scripted.goes_to()
    assert trace_now(link).status == "active"


def test_later_rule_reaches_the_browsers_hops_and_an_edit_escapes_nothing(scripted, link, web):
    trace_now(link)
    add_rule("elsewhere.example")
    change_link(link, by=OPERATOR, url=web.page("/other", ""))
    trace_due_links()
    link = Link.objects.get()
    assert link.status == "blocked"
    assert not pictures.has_picture(link)


def test_findings_of_a_browser_that_was_given_up_end_after_a_month(scripted, link, settings):
    trace = trace_now(link).trace
    settings.PLAINLINK_BROWSER = ""
    assert trace_now(link).final_site == "elsewhere.example"
    trace.browser["checked_at"] = (timezone.now() - timedelta(days=31)).isoformat()
    trace.save()
    assert trace_now(link).final_site == ""


def test_another_end_in_the_browser_is_a_change_of_site(scripted, link):
    assert trace_now(link).site_changed_at is None
    scripted.goes_to("https://third.example/")
    assert trace_now(link).site_changed_at


def test_picture_is_for_moderators_and_the_owner(scripted, link, client, member, django_user_model):
    report(link)
    work(link)
    address = f"/-/picture/{link.pk}"
    assert client.get(address).status_code == 404
    stranger = django_user_model.objects.create_user("stranger", is_staff=True)
    client.force_login(stranger)
    assert client.get(address).status_code == 404
    stranger.groups.add(Group.objects.get(name="Moderators"))
    assert client.get(address)["Content-Type"] == "image/jpeg"
    assert address in client.get("/admin/").text
    assert address in client.get("/admin/?by=site").text
    client.force_login(member)
    assert "no-store" in client.get(address)["Cache-Control"]
    assert client.get(address).content.startswith(b"\xff\xd8")


def test_wave_is_grouped_by_the_title_that_only_the_browser_saw(scripted, make_link, web):
    scripted.goes_to(title="Your bank")
    for path in ("/a", "/b"):
        report(link := make_link(web.page(path, "")))
        work(link)
    [group] = queue.groups(queue.waiting(), "title")
    assert (group["heading"], group["size"], group["pictured"]) == ("Your bank", 2, link.pk)
    assert queue.in_groups(queue.waiting(), "title", ["Your bank"]).count() == 2


def test_old_and_surplus_pictures_are_pruned(make_link, monkeypatch):
    for days in (1, 2, 31):
        taken = timezone.now() - timedelta(days=days)
        BrowserVisit.objects.create(link=make_link(), picture=b"x", pictured_at=taken)
    for limit, left in ((5, 2), (1, 1)):
        monkeypatch.setattr(pictures, "MAX_PICTURES", limit)
        pictures.prune_pictures()
        assert BrowserVisit.objects.exclude(picture=b"").count() == left


def test_only_members_can_ask_for_the_browser(scripted, link, expand, client, member):
    assert expand(link.url, headers={}).status_code == 401
    assert client.post("/expand", {"url": link.url, "browser": "1"}).status_code == 403
    assert scripted.requests == []
    answer = expand(link.url).json()
    assert (answer["final_url"], answer["browser"]) == (ELSEWHERE, True)
    assert answer["picture"] == f"data:image/jpeg;base64,{jpeg()}"
    client.force_login(member)
    assert answer["picture"] in client.post("/expand", {"url": link.url, "browser": "1"}).text


def test_our_own_link_is_read_from_the_database(scripted, link, expand, web):
    assert [hop["url"] for hop in expand(link.short_url).json()["hops"]][1:] == [
        link.url,
        ELSEWHERE,
    ]
    [question] = [json.loads(request.body) for request in scripted.requests]
    assert question == {"url": link.url, "own_addresses": ["http://short.example"]}


def test_browser_that_is_slow_or_down_is_no_result(scripted, link, expand, monkeypatch):
    monkeypatch.setattr(browser, "LIMITS", Limits(seconds=0.2))
    scripted.route("/trace", lambda request: scripted.stopping.wait() and Reply())
    assert expand(link.url).json()["code"] == "browser-unavailable"
    scripted.__exit__()
    assert expand(link.url).json()["code"] == "browser-unavailable"
    link = trace_now(link)
    assert (link.trace.title, link.trace.browser) == ("Harmless", None)
    assert link.browser_visit.due_at > timezone.now()


@pytest.mark.parametrize(
    "changes",
    [
        {"hops": []},
        {"hops": [{"url": ELSEWHERE, "status": 200, "via": "start"}]},
        {"hops": [{"url": "http://[", "status": 200, "via": "start"}]},
        {"outcome": "safe"},
        {"reason": "<b>"},
        {"title": "\ud800"},
        {"title": "x" * 1000},
        {"picture": "A" * 200_000},
        {"padding": "x" * 600_000},
    ],
    ids=lambda changes: str(changes)[:30],
)
def test_invalid_answer_is_no_result(scripted, link, expand, changes):
    scripted.goes_to(**changes)
    response = expand(link.url)
    assert (response.status_code, response.json()["code"]) == (503, "browser-unavailable")


@pytest.mark.parametrize(
    "picture", [b64encode(b"<svg/>").decode(), jpeg((641, 8)), jpeg()[:40]], ids=len
)
def test_bad_picture_is_dropped_and_odd_text_is_stored(scripted, link, picture):
    scripted.goes_to(ELSEWHERE, picture=picture, title="a\0b", download={"name": "\0", "type": ""})
    link = trace_now(link)
    assert (link.final_site, pictures.has_picture(link)) == ("elsewhere.example", False)


def test_edit_does_not_rid_a_cloaked_link_of_its_warning(scripted, link, member, client):
    link = change_link(trace_now(link), by=Actor(member), url=f"{link.url}?again")
    assert "browser-ends-elsewhere" in client.get(work(link).preview_url).text


def test_browser_does_all_tracing_if_the_fetcher_is_off(
    scripted, link, make_link, web, client, expand, settings
):
    settings.PLAINLINK_FETCH = Reach.parse("off")
    make_link(web.url("/once"), may_trace=False)
    trace_due_links()
    assert "We have not checked where it ends" in client.get(link.preview_url).text
    page = client.get(work(link).preview_url).text
    assert "It ends at elsewhere.example" in page
    assert len(scripted.requests) == BrowserVisit.objects.count() == 1
    answer = expand(link.url).json()
    assert (answer["final_url"], answer["complete"]) == (ELSEWHERE, True)
    assert "cloaking" not in page + answer["summary"]
    scripted.goes_to(outcome="unreachable", reason="timeout")
    assert "too long" in client.get(work(make_link(web.url("/slow"))).preview_url).text
    assert web.requests == []


def test_owner_sees_and_repeats_the_browsers_check_if_the_fetcher_is_off(
    scripted, link, client, member, settings
):
    settings.PLAINLINK_FETCH = Reach.parse("off")
    client.force_login(member)
    address = reverse("my-link", args=[link.pk])
    trace_due_links()
    assert "A check is waiting or under way" in client.get(address).text
    open_due_links()
    page = client.get(address).text
    assert "not to follow links" not in page
    assert "the page answered" in page
    client.post(reverse("check-link", args=[link.pk]))
    scripted.goes_to(hops=[{"url": link.url, "status": 404, "via": "start"}])
    work(link)
    assert len(scripted.requests) == 2


def test_node_sends_the_browsers_secret(scripted, link, expand, settings):
    settings.PLAINLINK_BROWSER_SECRET = "shared"
    expand(link.url)
    assert scripted.requests[0].headers["Authorization"] == "Bearer shared"


def test_browser_clears_what_the_fetcher_found_before_it_was_off(
    scripted, link, web, other, client, settings
):
    web.redirect("/", other.page("/", ""))
    add_rule("127.0.0.2")
    assert work(link).status == "blocked"
    settings.PLAINLINK_FETCH = Reach.parse("off")
    scripted.goes_to(outcome="unreachable", reason="timeout")
    assert trace_now(link).status == "blocked"
    scripted.goes_to()
    link = trace_now(link)
    assert link.status == "active"
    assert "ends at 127.0.0.2" not in client.get(link.preview_url).text


HIDDEN = "https://hidden.example/secret-path"
HIDING = {"password": {"password": "open"}, "start": {"starts_at": timezone.now() + timedelta(9)}}


@pytest.mark.parametrize("hiding", [*HIDING, "reserved"])
def test_browser_stops_at_a_link_that_hides_its_address(
    scripted, link, make_link, client, expand, hiding
):
    if hiding == "reserved":
        hidden = make_link("", reserved=True)
    else:
        hidden = make_link(HIDDEN, may_trace=False, **HIDING[hiding])
    scripted.goes_to(hidden.short_url, outcome="not-followed", picture="")
    answers = [expand(link.url), expand(hidden.short_url), client.get(trace_now(link).preview_url)]
    assert {answer.json()["final_url"] for answer in answers[:2]} == {hidden.short_url}
    for answer in answers:
        assert "secret-path" not in answer.text
        assert ("hidden.example" in answer.text) == (hiding == "password")
    assert {json.loads(request.body)["url"] for request in scripted.requests} == {link.url}


def test_imitation_or_program_that_only_the_browser_sees_warns(scripted, link, make_link, web):
    scripted.goes_to("https://paypal-login.com/")
    assert trace_now(link).status == "warned"
    anonymous = make_link(web.page("/other", "<title>Harmless</title>"), by=Actor())
    scripted.goes_to(HIDDEN, download={"name": "setup.exe", "type": ""})
    assert (trace_now(anonymous).status, trace_now(link).status) == ("warned", "active")


@pytest.mark.parametrize("hiding", HIDING)
def test_hidden_link_keeps_what_the_browser_saw_from_visitors(
    scripted, link, client, expand, hiding
):
    change_link(link, by=OPERATOR, **HIDING[hiding])
    scripted.goes_to(HIDDEN, title="secret-title", download={"name": "secret.exe", "type": ""})
    link = trace_now(link)
    assert link.final_site == "hidden.example"
    for answer in (
        client.get(link.preview_url),
        client.get(f"/{link.slug}"),
        client.get(f"/api/v1/links/{link.slug}"),
        client.get("/expand", {"url": link.short_url}),
        expand(link.short_url),
    ):
        assert "secret" not in answer.text
        assert hiding == "password" or "hidden.example" not in answer.text
    assert client.get(f"/-/picture/{link.pk}").status_code == 404


@pytest.mark.parametrize("hiding", HIDING)
def test_link_that_is_hidden_later_hides_hops_and_picture_of_another(
    scripted, link, make_link, web, member, client, expand, hiding
):
    inner = make_link(web.page("/secret-path", ""))

    def answer(request):
        url = json.loads(request.body)["url"]
        hops = [{"url": url, "status": 200, "via": "start"}]
        fields = {"outcome": "arrived", "title": "secret-title", "picture": jpeg()}
        if url == link.url:
            hops.append({"url": inner.short_url, "via": "script"})
            fields = {"outcome": "not-followed"}
        return Reply(body=json.dumps({"hops": hops, **fields}))

    scripted.route("/trace", answer)
    client.force_login(member)
    picture = f"/-/picture/{link.pk}"
    assert "secret-path" in client.get(trace_now(link).preview_url).text
    assert client.get(picture).status_code == 200
    change_link(inner, by=OPERATOR, **HIDING[hiding])
    for _before_and_after_a_new_trace in range(2):
        assert "secret" not in client.get(link.preview_url).text + expand(link.short_url).text
        assert client.get(picture).status_code == 404
        trace_now(link)


def page_with(*clues, **changes):
    return {"secret": "password", "receiver": "", "clues": clues, "is_article": False} | changes


def test_copy_that_only_the_browser_sees_warns_and_outlasts_plain_traces(scripted, link, client):
    odd = [("icon", "http://["), ("logo", "javascript:1"), ("heading", "<b>\0")]
    scripted.goes_to(page=page_with(("title", "PayPal"), *odd, receiver="\0"))
    for work in (open_due_links, lambda: None):
        force_trace(only(link), by=OPERATOR)
        trace_due_links()
        work()
        assert Link.objects.get(pk=link.pk).status == "warned"
        assert "Its title is “PayPal”." in client.get(link.preview_url).text


@pytest.mark.parametrize("obstacle", ["sign-in", "refresh"])
def test_page_that_turns_into_a_copy_after_a_harmless_visit_warns(scripted, link, client, obstacle):
    for changes in ({}, {"page": page_with(("title", "PayPal")), "obstacle": obstacle}):
        scripted.goes_to(**changes)
        force_trace(only(link), by=OPERATOR)
        trace_due_links()
        open_due_links()
    assert "Its title is “PayPal”." in client.get(link.short_url).text


@pytest.mark.parametrize(
    "page",
    [
        page_with(secret="soul"),
        page_with(("unknown", "x")),
        page_with(("title", "x" * 201)),
        page_with(*[("title", "x")] * 200),
    ],
)
def test_facts_beyond_the_protocol_are_not_stored(scripted, link, page):
    scripted.goes_to(page=page)
    force_trace(only(link), by=OPERATOR)
    trace_due_links()
    open_due_links()
    assert Link.objects.get(pk=link.pk).trace.browser is None


def test_browser_trace_of_an_earlier_release_still_opens(scripted, link, client):
    force_trace(only(link), by=OPERATOR)
    trace_due_links()
    open_due_links()
    trace = Link.objects.get(pk=link.pk).trace
    del trace.browser["found"]["page"]
    trace.save()
    force_trace(only(link), by=OPERATOR)
    trace_due_links()
    assert "elsewhere.example" in client.get(link.preview_url).text
