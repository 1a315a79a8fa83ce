from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.clicks.models import DailyClicks
from shortener.fetcher import Hop, Outcome, Reach, Trace
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.moderation.reports import appeal
from shortener.tracing import schedule
from shortener.tracing.rechecks import record_trace, trace_due_links
from tests.shortener.moderation.steps import add_rule
from tests.support.waiting import eventually
from tests.support.webserver import Reply, WebServer

pytestmark = pytest.mark.usefixtures("loopback")


def trace_again(link):
    Link.objects.update(trace_due_at=timezone.now())
    trace_due_links()
    return Link.objects.get(pk=link.pk)


def test_preview_says_not_checked_then_where_the_link_ends(make_link, client, web):
    link = make_link(web.redirect("/a", web.page("/b", "")))
    assert "not checked" in client.get(link.preview_url).text
    assert web.targets == []
    trace_due_links()
    trace_due_links()
    assert web.targets == ["/a", "/b"]
    assert "ends at 127.0.0.1, checked " in client.get(link.preview_url).text


def test_nothing_is_fetched_while_the_fetcher_is_off(make_link, web, settings):
    settings.PLAINLINK_FETCH = Reach.parse("off")
    assert not hasattr(trace_again(make_link(web.url())), "trace")
    assert web.targets == []


def test_danger_on_a_hop_warns_until_approved_and_a_new_one_warns_again(make_link, client, web):
    link = make_link(web.redirect("/", web.url("/end").replace("//", "//bank.example@")))
    assert trace_again(link).status == "warned"
    assert "On the way:" in client.get(link.short_url).text
    Link.objects.update(approved_at=timezone.now())
    assert trace_again(link).status == "active"
    web.redirect("/", "javascript:alert(1)")
    assert trace_again(link).status == "warned"


@pytest.mark.parametrize(
    "failure", [Reply(None, body="not HTTP"), Reply(503), Reply(404), Reply(302, {"Location": "/"})]
)
def test_failed_trace_clears_no_danger(make_link, web, failure):
    link = make_link(web.redirect("/", "javascript:alert(1)"))
    trace_again(link)
    web.route("/", failure)
    assert trace_again(link).status == "warned"
    web.page("/", "")
    assert trace_again(link).status == "active"


def test_preview_says_when_the_final_site_changed_or_the_page_has_gone(make_link, client, web):
    link = make_link(web.page("/", ""))
    assert trace_again(link).site_changed_at is None
    with WebServer("127.0.0.2") as other:
        web.redirect("/", other.url("/missing"))
        assert trace_again(link).site_changed_at
    page = client.get(link.preview_url).text
    assert "first ended at 127.0.0.1, and now ends at 127.0.0.2" in page
    assert "seems to have gone" in page


def test_only_a_member_can_opt_out(make_link, member, client, web):
    own = make_link(web.url("/own"), by=Actor(member), may_trace=False)
    make_link(web.url("/anonymous"), by=Actor(), may_trace=False)
    trace_due_links()
    assert web.targets == ["/anonymous"]
    assert "opted out" in client.get(own.preview_url).text


def test_leased_link_goes_to_no_other_node_and_a_change_drops_its_result(make_link, web):
    link = make_link(web.url())
    [leased] = schedule.lease_due_links(5)
    assert schedule.lease_due_links(5) == []
    change_link(link, by=OPERATOR, url=web.url("/new"))
    hops = (Hop(leased.url, 302, "start"), Hop("javascript:1", None, "redirect"))
    record_trace(leased, Trace(hops, Outcome.REFUSED))
    link = Link.objects.get()
    assert (link.status, hasattr(link, "trace")) == ("active", False)


def test_new_and_busy_links_are_traced_sooner_than_old_ones(make_link, web):
    def wait():
        return round((trace_again(link).trace_due_at - timezone.now()) / timedelta(hours=1), 2)

    link = make_link(web.url())
    assert wait() == 0.25
    Link.objects.update(created_at=timezone.now() - timedelta(days=400))
    assert wait() == 30 * 24
    DailyClicks.objects.create(link=link, day=timezone.localdate(), clicks=100)
    schedule.hasten_busy_links()
    assert Link.objects.get().trace_due_at <= timezone.now()
    assert wait() == 6


@pytest.mark.slow
def test_server_traces_in_the_background_and_a_slow_target_holds_up_nothing(new_server, web):
    def hang(request):
        web.stopping.wait()
        return Reply()

    slow = web.route("/slow", hang)
    with new_server(PLAINLINK_INTRANET="on", PLAINLINK_FETCH="127.0.0.1/32") as server:
        waiting = server.shorten(slow)
        eventually(lambda: web.targets == ["/slow"])
        assert server.visit(waiting).status == 302
        tricky = server.shorten(web.redirect("/trick", "javascript:alert(1)"))
        eventually(lambda: server.visit(tricky).status == 200)
        web.stopping.set()


def test_error_before_the_old_end_is_no_change_of_site(make_link, web):
    with WebServer("127.0.0.2") as other:
        link = make_link(web.redirect("/", other.page("/", "")))
        trace_again(link)
    web.route("/", Reply(503))
    link = trace_again(link)
    assert (link.site_changed_at, link.trace.final_site) == (None, "127.0.0.2")


def test_host_longer_than_dns_allows_can_be_stored(make_link):
    link = make_link(f"https://www.google.com/url?q=https://{'a' * 300}.com/")
    assert Link.objects.get(pk=link.pk).final_site == "a" * 251 + ".com"


def test_trace_that_lifts_a_block_settles_the_appeal(make_link, web):
    add_rule("127.0.0.2")
    with WebServer("127.0.0.2") as other:
        link = trace_again(make_link(web.redirect("/", other.page("/", ""))))
    appeal(link, "The redirect is gone.", by=Actor())
    web.page("/", "")
    link = trace_again(link)
    assert (link.status, link.appealed_at) == ("active", None)
