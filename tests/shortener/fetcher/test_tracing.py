import subprocess
import sys

import pytest

from shortener.fetcher import Hop, Outcome, Reach, explain
from tests.support.webserver import Reply
from urlcore import MAX_LENGTH

from .following import ending, follow

META = '<meta http-equiv="refresh" content="0; url=%s">'


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_every_redirect_status_is_followed(server, status):
    start, end = server.redirect("/a/b", "../c", status), server.page("/c", "<title>End</title>")
    result = follow(start)
    assert result.hops == (Hop(start, status, "start"), Hop(end, 200, "redirect"))
    assert (*ending(result), result.title, result.final_url) == ("arrived", "", "End", end)


@pytest.mark.parametrize("status", [200, 201, 300, 304, 404, 500])
def test_other_statuses_arrive_whatever_their_location(server, status):
    result = follow(server.redirect("/", "/next", status))
    assert (result.outcome, [hop.status for hop in result.hops]) == ("arrived", [status])


def test_refreshes_are_hops_and_only_redirects_inherit_a_fragment(server):
    server.redirect("/", "/header")
    server.route("/header", Reply(200, {"Refresh": "5;URL=meta#two"}, META % "/wrong"))
    server.page("/meta", "<title>Wait</title>" + META % "/end")
    server.page("/end", "")
    result = follow(server.url("/#one"))
    assert result.hops[1:] == (
        Hop(server.url("/header#one"), 200, "redirect"),
        Hop(server.url("/meta#two"), 200, "refresh"),
        Hop(server.url("/end"), 200, "meta-refresh"),
    )
    assert result.title == ""
    assert server.targets == ["/", "/header", "/meta", "/end"]


@pytest.mark.parametrize(
    ("locations", "path"),
    [
        (["/grüße?q=ü"], "/gr%C3%BC%C3%9Fe?q=%C3%BC#f"),
        ([b"/caf\xe9"], "/caf%E9#f"),
        (["/a b,c "], "/a%20b,c#f"),
        (["\\x"], "/x#f"),
        (["?q"], "/?q#f"),
        (["/x#"], "/x#"),
        (["/x#own"], "/x#own"),
        (["/x", "/x"], "/x#f"),
        ([""], "/#f"),
        ([], "/#f"),
    ],
)
def test_location_is_read_as_browsers_read_it(server, locations, path):
    server.route("/", Reply(302, [("Location", value) for value in locations]))
    server.page("/?q", "")
    result = follow(server.url("/#f"))
    assert (result.outcome, result.final_url) == ("arrived", server.url(path))


@pytest.mark.parametrize("locations", [["/a", "/b"], ["http://"], ["//[x"]])
def test_an_unusable_location_ends_the_trace(server, locations):
    result = follow(server.route("/", Reply(302, [("Location", value) for value in locations])))
    assert (*ending(result), len(result.hops)) == ("unreachable", "bad-location", 1)


@pytest.mark.parametrize("target", ["/a%2Fb%7e%zz?x=%41+%2b&&y=[|]{}", "/?", "//a//b;c", "/%"])
def test_the_stored_bytes_are_what_is_requested(server, target):
    follow(server.url(target))
    assert server.targets == [target]


def test_the_longest_address_works_both_ways(server):
    longest = server.url("/?").ljust(MAX_LENGTH, "a")
    other = longest.replace("/?a", "/b?")
    server.redirect("/", other)
    assert follow(longest).hops == (Hop(longest, 302, "start"), Hop(other, 404, "redirect"))
    server.redirect("/", other + "a")
    assert ending(follow(longest)) == ("refused", "too-long")


@pytest.mark.parametrize("content", ["30", "0;url=", "0;url=/", "0;url=#top"])
def test_a_reload_is_neither_hop_nor_loop(server, content):
    html = f'<title>News</title><meta http-equiv=refresh content="{content}">'
    for reply in Reply(body=html), Reply(200, {"Refresh": content}, "<title>News</title>"):
        result = follow(server.route("/", reply))
        assert (result.outcome, len(result.hops), result.title) == ("arrived", 1, "News")


@pytest.mark.parametrize(
    "headers", [{"Content-Type": "text/plain"}, {"Content-Disposition": "attachment; filename=a"}]
)
def test_markup_counts_only_in_a_page(server, headers):
    result = follow(server.route("/", Reply(200, headers, "<title>No</title>" + META % "/x")))
    assert (result.outcome, len(result.hops), result.title) == ("arrived", 1, "")


def test_a_loop_ends_at_the_first_repeat(server):
    server.redirect("/b", "/a#again")
    result = follow(server.redirect("/a", "/b"))
    assert result.outcome == "loop"
    assert result.hops[-1] == Hop(server.url("/a#again"), None, "redirect")
    assert server.targets == ["/a", "/b"]


@pytest.mark.parametrize(("redirects", "outcome"), [(9, "arrived"), (10, "too-many-hops")])
def test_ten_hops_are_the_most(server, redirects, outcome):
    for number in range(redirects):
        server.redirect(f"/{number}", f"/{number + 1}")
    result = follow(server.url("/0"))
    assert (result.outcome, len(result.hops), len(server.requests)) == (outcome, 10, 10)


@pytest.mark.parametrize("target", ["javascript:alert(1)", "mailto:a@b.test", "data:text/html,x"])
def test_another_scheme_is_the_last_hop(server, target):
    for start in server.redirect("/", target), server.page("/meta", META % target):
        result = follow(start)
        assert (*ending(result), result.final_url) == ("refused", "scheme", target)


def test_nothing_is_requested_when_fetching_is_off(server):
    result = follow(server.url(), Reach.parse("off"))
    assert (*ending(result), server.requests) == ("not-followed", "off", [])
    assert result.hops == (Hop(server.url(), None, "start"),)


def test_an_address_to_stop_at_is_listed_but_not_requested(server):
    result = follow(server.redirect("/", "/own"), stop_at=lambda url: url.path == "/own")
    assert (result.outcome, server.targets) == ("not-followed", ["/"])
    assert result.hops[-1] == Hop(server.url("/own"), None, "redirect")


def test_every_outcome_has_its_own_sentence_and_a_reason_refines_it():
    assert len({explain(outcome, "") for outcome in Outcome}) == len(Outcome)
    assert explain(Outcome.UNREACHABLE, "timeout") == "The site took too long to answer."
    assert explain("unreachable", "unheard-of") == explain(Outcome.UNREACHABLE, "")


def test_importing_needs_neither_settings_nor_the_http_client():
    code = "import sys, shortener.fetcher; assert 'aiohttp' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], env={}).returncode == 0
