"""A page tries every way to a second server. Only the program's own PLAINLINK_FETCH opens them."""

import asyncio
import socket
from contextlib import suppress

import pytest

from shortener.browser import chromium as starting
from shortener.browser import proxy
from shortener.browser.protocol import PageRequest
from shortener.browser.visit import Options, visit
from shortener.fetcher import Reach
from tests.support.webserver import Reply

WAYS = {"redirect", "image", "fetch", "frame", "socket", "worker", "service-worker", "beacon"}
PAGE = """<img src="/bounce"><img src="OTHER/image"><iframe src="OTHER/frame"></iframe>
<script>
const tried = [
  fetch("OTHER/fetch", {mode: "no-cors"}),
  new Promise(done => new WebSocket("OTHER/socket".replace("http", "ws")).onclose = done),
  new Promise(done => new Worker("/worker.js").onmessage = done),
  navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready),
  new Promise(done => {
    const peer = new RTCPeerConnection({iceServers: [{urls: "stun:127.0.0.2:STUN"}]});
    peer.createDataChannel("");
    peer.setLocalDescription();
    setTimeout(done, 1000);
  }),
];
navigator.sendBeacon("OTHER/beacon");
Promise.allSettled(tried).then(() => fetch("/tried"));
</script><script src="/wait.js"></script>"""


def look(chromium, url, reach="127.0.0.1/32", **question):
    options = Options(chromium, Reach.parse(reach), port=0, seconds=30, watch_seconds=0.3)
    return asyncio.run(visit(PageRequest(url=url, **question), options))


@pytest.fixture
def try_all(chromium, web, other):
    """Returns the ways by which the page got through."""

    def script(path, code):
        web.route(path, Reply(200, {"Content-Type": "text/javascript"}, code))

    def until_tried(request):
        while "/tried" not in web.targets and not web.stopping.wait(0.05):
            pass
        return Reply()

    def attempt(reach, **question):
        get = "fetch('" + other.url("/%s") + "', {mode: 'no-cors'}).catch(() => 0)"
        script("/worker.js", get % "worker" + ".then(() => postMessage(1))")
        script("/service.js", f"oninstall = event => event.waitUntil({get % 'service-worker'})")
        web.redirect("/bounce", other.url("/redirect"))
        web.route("/wait.js", until_tried)
        with socket.socket(type=socket.SOCK_DGRAM) as stun:
            stun.bind((other.host, 0))
            page = PAGE.replace("OTHER", other.url("")).replace("STUN", str(stun.getsockname()[1]))
            assert look(chromium, web.page("/", page), reach, **question).outcome == "arrived"
            reached = {target[1:] for target in other.targets}
            with suppress(BlockingIOError):
                stun.recv(100, socket.MSG_DONTWAIT)
                reached.add("webrtc")
        return reached

    return attempt


def test_nothing_reaches_a_server_that_is_not_allowed(try_all):
    assert try_all("127.0.0.1/32") == set()


@pytest.mark.slow
def test_every_way_but_webrtc_reaches_a_server_that_is_allowed(try_all):
    assert try_all("127.0.0.1/32,127.0.0.2/32") == WAYS


@pytest.mark.slow
def test_webrtc_would_get_through_without_our_flags(try_all, monkeypatch):
    flags = [flag for flag in starting.FLAGS if "webrtc-ip" not in flag]
    monkeypatch.setattr(starting, "FLAGS", [*flags, "--allow-loopback-in-peer-connection"])
    assert try_all("127.0.0.1/32") == {"webrtc"}


@pytest.mark.slow
@pytest.mark.parametrize(("prefix", "reached"), [("", set()), ("/go", WAYS)])
def test_nothing_is_requested_under_our_own_addresses(try_all, other, prefix, reached):
    assert try_all("127.0.0.1/32,127.0.0.2/32", own_addresses=[other.url(prefix)]) == reached


@pytest.mark.slow
def test_redirect_to_our_own_link_under_a_path_is_not_requested(chromium, web):
    answer = look(chromium, web.redirect("/", "/go/abc"), own_addresses=[web.url("/go")])
    assert (answer.outcome, answer.hops[-1].url) == ("not-followed", web.url("/go/abc"))
    assert web.targets == ["/"]


@pytest.mark.slow
def test_chromium_connects_only_where_the_page_asks(chromium, web, monkeypatch):
    asked, open_stream = set(), proxy.open_stream

    async def only_to_the_page(host, port, reach):
        asked.add((host, port))
        return await open_stream(web.host, web.port, reach)

    monkeypatch.setattr(proxy, "open_stream", only_to_the_page)
    web.page("/", "<title>Sign in</title><form><input name=user><input type=password></form>")
    # The page loads although Chromium cannot resolve this name: it leaves that to the proxy.
    assert look(chromium, web.url(host="page.test")).title == "Sign in"
    assert asked == {("page.test", web.port)}


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 100_000), ("MAX_CONNECTIONS", 5)])
def test_page_that_takes_too_much_is_closed(chromium, web, monkeypatch, limit, value):
    monkeypatch.setattr(proxy, limit, value)
    web.route("/part", Reply(body="x" * 20_000))
    url = web.page("/", "".join(f"<script src='/part?{n}'></script>" for n in range(40)))
    assert look(chromium, url).reason == "overloaded"
    assert len(web.targets) < 20
