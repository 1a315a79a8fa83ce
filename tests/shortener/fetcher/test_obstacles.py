import pytest

from shortener.fetcher import Outcome, explain
from tests.support.webserver import Reply

from .following import follow

PROSE = "<p>Bees tell each other where flowers are by dancing.</p>"
LOGIN = "<form><input name=user><input type=password><button>Log in</button></form>"
OBSTACLES = ["bot-wall", "sign-in", "server-error", "error-page", "shortener", "script", "frame"]
OBSTACLES += ["refresh"]


@pytest.mark.parametrize(
    ("status", "html", "obstacle"),
    [
        (403, "<title>Just a moment...</title>", "bot-wall"),
        (503, "<h1>Checking your browser before accessing site.test</h1>", "bot-wall"),
        (403, "<title>Attention Required! | Cloudflare</title>" + PROSE * 9, "bot-wall"),
        (200, "<title>Making sure you&#39;re not a bot!</title>", "bot-wall"),
        (200, "<p>Bitte bestätigen Sie, dass Sie ein Mensch sind.", "bot-wall"),
        (200, "<form><div class=g-recaptcha></div></form>", "bot-wall"),
        (
            200,
            "<iframe src=/_Incapsula_Resource?CWUDNSAI=9 width=100% height=100%></iframe>",
            "bot-wall",
        ),
        (429, "", "bot-wall"),
        (401, "", "sign-in"),
        (200, LOGIN, "sign-in"),
        (200, "<title>Log in to Example | Example</title>" + LOGIN + PROSE * 30, "sign-in"),
        (200, "<title>Anmelden – Konten</title><input type=email>" + PROSE * 9, "sign-in"),
        (403, "You must be logged in to see this.", "sign-in"),
        (500, "", "server-error"),
        (503, "<script src=/a.js></script>", "server-error"),
        (404, LOGIN, "error-page"),
        (403, "Forbidden", "error-page"),
        (200, "<h1>Access Denied</h1>", "error-page"),
        (302, "", "error-page"),
        (200, "<script>location = atob(a)</script>", "script"),
        (200, "<title>Bees</title>" + LOGIN + PROSE * 9, ""),
        (200, "<title>Login forms done well</title>" + LOGIN + PROSE * 9, ""),
        (200, "<title>Just a moment</title><p>Are you a robot?" + PROSE * 30, ""),
        (200, "<h1>Write to us</h1><input name=mail><div class=g-recaptcha></div>", ""),
        (200, "", ""),
        (204, "", ""),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_an_obstacle_is_an_arrival_that_is_not_complete(server, status, html, obstacle):
    result = follow(server.page("/", html, status))
    assert (result.outcome, len(result.hops)) == ("arrived", 1)
    assert (result.obstacle, result.complete) == (obstacle, not obstacle)


def test_a_challenge_is_known_by_its_header(server):
    url = server.route("/", Reply(202, {"X-Amzn-Waf-Action": "challenge"}))
    assert follow(url).obstacle == "bot-wall"


def test_a_shortener_is_an_obstacle_unless_it_redirects(server, dns):
    dns["bit.ly"] = ["127.0.0.1"]
    server.page("/stays", PROSE * 9)
    server.redirect("/goes", server.url("/stays"))
    assert follow(server.url("/stays", host="bit.ly")).obstacle == "shortener"
    assert follow(server.url("/goes", host="bit.ly")).complete


def test_a_trace_that_did_not_arrive_is_not_complete(server):
    assert not follow(server.page("/", "<meta http-equiv=refresh content=0;/b>"), hops=1).complete


def test_each_obstacle_has_its_own_sentence():
    sentences = {explain(Outcome.ARRIVED, "", each) for each in (*OBSTACLES, "unread", "unknown")}
    assert len(sentences) == len(OBSTACLES) + 2
    assert all(sentence.startswith("We could not see further") for sentence in sentences)


def test_a_page_that_breaks_the_decoder_is_still_an_arrival(server):
    assert follow(server.route("/", Reply(body="<title>A</title><meta"))).outcome == "arrived"
