import errno
import io
import json
import socket
import ssl
from datetime import timedelta

import aiohttp
import pytest
import trustme
from django.core.management import call_command
from django.utils import timezone

from shortener.accounts.tokens import issue_token
from shortener.fetcher import Hop, Outcome, Reach, Trace
from shortener.fetcher.connection import _reason
from shortener.identity.actors import Actor
from shortener.links.change import change_link, delete_link
from shortener.links.last_check import last_check
from shortener.links.models import Link
from shortener.links.needs_attention import in_trouble
from shortener.my_links.notices import mail_notices
from shortener.screening import ratelimits
from shortener.tracing import schedule
from shortener.tracing.rechecks import record_trace, trace_due_links
from tests.support.members import bearer, new_member
from tests.support.webserver import Reply, WebServer

pytestmark = pytest.mark.usefixtures("loopback")
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def link(make_link, member, client, web):
    client.force_login(member)
    return make_link(web.page("/", ""), by=Actor(member), slug="poster")


def trace(times=1):
    for _time in range(times):
        Link.objects.update(trace_due_at=timezone.now())
        trace_due_links()


def record(link, reason=None):
    """Store a trace without fetching: one that arrived, or one that failed for this reason."""
    hops = (Hop(link.url, None if reason else 200, "start"),)
    link.refresh_from_db()
    record_trace(
        link, Trace(hops, Outcome.UNREACHABLE if reason else Outcome.ARRIVED, reason or "")
    )


def troubled():
    return Link.objects.filter(in_trouble()).count()


def transitions(link):
    events = link.events.filter(action__in=["broken", "mended"]).order_by("pk")
    return [event.action for event in events]


def document(client, member):
    return client.get("/api/v1/links/poster", headers=bearer(member)).json()


@pytest.mark.parametrize(
    ("reply", "result", "is_broken"),
    [
        (Reply(503), "server-error", True),
        (Reply(302, {"Location": "/"}), "loop", True),
        (lambda request: Reply(302, {"Location": f"{request.target}?again"}), "loop", True),
        (Reply(None), "no-connection", True),
        (Reply(401), "turned-away", False),
        (Reply(403), "turned-away", False),
        (Reply(429), "turned-away", False),
        (Reply(999), "turned-away", False),
        (Reply(404, {"cf-mitigated": "challenge"}), "turned-away", False),
        (Reply(503, HTML, "<title>Just a moment...</title>"), "turned-away", False),
        (Reply(302, {"Location": "mailto:office@example.org"}), "not-followed", False),
        (Reply(200, HTML | {"Content-Encoding": "br"}, "x"), "unknown", False),
    ],
)
def test_repeated_failure_needs_attention_but_a_refusal_does_not(
    link, web, client, member, reply, result, is_broken
):
    web.route("/", reply)
    trace()
    assert troubled() == 0
    trace(2)
    shown = document(client, member)
    assert (shown["check_result"], bool(shown["broken_since"])) == (result, is_broken)
    assert (troubled(), transitions(link)) == (is_broken, ["broken"] * is_broken)


def test_untrusted_certificate_and_closed_port_are_broken(make_link):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with socket.socket() as unheard, WebServer(tls=context) as untrusted:
        unheard.bind(("127.0.0.1", 0))
        make_link(f"http://127.0.0.1:{unheard.getsockname()[1]}/")
        make_link(untrusted.url())
        trace(2)
    results = [last_check(link)["check_result"] for link in Link.objects.order_by("pk")]
    assert (troubled(), results) == (2, ["no-connection", "certificate"])


def test_address_that_our_policy_refuses_is_not_broken(link, settings, web):
    settings.PLAINLINK_FETCH = Reach.parse("127.0.0.2/32")
    trace(3)
    assert (troubled(), web.targets, Link.objects.get().trace.outcome) == (0, [], "refused")


def test_fault_of_our_own_machine_is_not_broken(link):
    reason = _reason(aiohttp.ClientOSError(errno.ENETUNREACH, "Network is unreachable"))
    for _time in range(3):
        record(link, reason)
    assert troubled() == 0


@pytest.mark.parametrize("reason", ["timeout", "dns", "tls"])
def test_outage_of_our_network_breaks_no_link_until_other_sites_answer(make_link, reason):
    dead, *others = links = [make_link(f"https://site{n}.example/") for n in range(4)]
    for outcome in (None, reason, reason, reason):
        for link in links:
            record(link, outcome)
    assert troubled() == 0
    for link in others:
        record(link)
    record(dead, reason)
    assert list(Link.objects.filter(in_trouble())) == [dead]


def test_name_that_we_could_never_look_up_is_not_broken(link):
    for _time in range(3):
        record(link, "dns")
    assert troubled() == 0


def test_each_transition_is_recorded_once_and_mailed_once(link, web, mailoutbox, settings):
    settings.PLAINLINK_SENDS_MAIL = True
    for status in (500, 200, 500, 500, 502, 200, 200, 404, 503, 503, 404, 200):
        web.route("/", Reply(status))
        trace()
        mail_notices()
    assert transitions(link) == ["broken", "mended", "broken", "mended"]
    broken, gone = mailoutbox
    assert "seems to be broken" in broken.body
    assert "has gone" in gone.body


def test_new_destination_mends_a_link_once_it_has_answered(link, web, member):
    web.route("/", Reply(500))
    trace(2)
    change_link(link, by=Actor(member), url=web.page("/new", ""))
    assert (troubled(), transitions(link)) == (0, ["broken"])
    trace(2)
    assert transitions(link) == ["broken", "mended"]


def test_failure_of_an_old_link_is_confirmed_after_an_hour(link, web):
    Link.objects.update(created_at=timezone.now() - timedelta(days=400))
    web.route("/", Reply(500))
    trace()
    link = Link.objects.get()
    assert link.trace_due_at - link.trace.checked_at == timedelta(hours=1)


def test_result_is_in_the_pages_and_in_an_export_that_imports(link, web, client, tmp_path):
    assert "Not checked yet" in client.get(f"/-/links/{link.pk}").text
    web.route("/", Reply(500))
    trace(2)
    for page in ("/-/links?status=trouble", f"/-/links/{link.pk}"):
        assert "Checked a moment ago: server error" in client.get(page).text
    assert "check_result" not in client.get("/api/v1/links/poster").json()
    for format in ("csv", "jsonl"):
        text = b"".join(client.get(f"/-/export?format={format}")).decode()
        (tmp_path / format).write_text(text.replace("poster", f"copy-{format}"))
        call_command("importlinks", tmp_path / format, stdout=io.StringIO())
        assert Link.objects.get(slug=f"copy-{format}").url == link.url
    row = json.loads(text.splitlines()[0])
    assert row["check_result"] == "server-error"
    assert row["broken_since"] < row["checked_at"]


def test_check_again_traces_the_link_next(link, web, client, member):
    trace()
    page = client.post(f"/-/links/{link.pk}/check", follow=True).text
    assert "A check is waiting or under way" in page
    trace_due_links()
    assert client.post("/api/v1/checks/poster", headers=bearer(member)).status_code == 202
    trace_due_links()
    assert web.targets == ["/"] * 3


def test_check_again_does_not_discard_a_running_trace(link, client):
    [leased] = schedule.lease_due_links(1)
    client.post(f"/-/links/{link.pk}/check")
    assert Link.objects.get().trace_due_at == leased.trace_due_at


def test_check_again_says_why_it_cannot(link, client, member, settings):
    def refusal(headers=None):
        return client.post("/api/v1/checks/poster", headers=headers or bearer(member)).json()

    assert refusal(bearer(new_member("other")))["code"] == "forbidden"
    reader = {"Authorization": f"Bearer {issue_token(member, 'reader', scope='read')}"}
    assert refusal(reader)["code"] == "insufficient-scope"
    change_link(link, by=Actor(member), may_trace=False)
    for code in ("tracing-off", "fetcher-off"):
        problem, page = refusal(), client.get(f"/-/links/{link.pk}").text
        assert (problem["code"], Link.objects.get().trace_due_at) == (code, None)
        assert problem["detail"] in page
        assert "Check again" not in page
        settings.PLAINLINK_FETCH = Reach.parse("off")
    delete_link(link, by=Actor(member))
    assert refusal()["code"] == "deleted"


def test_check_again_is_rate_limited(link, client, member, settings, monkeypatch):
    settings.PLAINLINK_RATE_LIMIT = True
    monkeypatch.setattr(ratelimits, "CHECK_AGAIN", ratelimits.Limit("check-again", 1, 10**9))
    ratelimits.spend(ratelimits.CHECK_AGAIN, Actor(member), uses=9)
    answers = [client.post("/api/v1/checks/poster", headers=bearer(member)) for _n in range(2)]
    assert [answer.status_code for answer in answers] == [202, 429]
    assert "too many requests" in client.post(f"/-/links/{link.pk}/check", follow=True).text


@pytest.mark.parametrize("status", [404, 503])
def test_a_page_that_is_missing_before_the_start_breaks_nothing(link, member, status):
    def find_it_missing():
        for _twice in range(2):
            record_trace(link, Trace((Hop(link.url, status, "start"),), Outcome.ARRIVED))

    change_link(link, by=Actor(member), starts_at=timezone.now() + timedelta(days=9))
    find_it_missing()
    change_link(link, by=Actor(member), starts_at=None)
    assert (troubled(), transitions(link)) == (0, [])
    assert link.trace_due_at <= timezone.now()
    find_it_missing()
    assert (troubled(), transitions(link)) == (1, ["broken"])
