import asyncio
import socket

import pytest
import uvloop

from shortener.fetcher import Hop, trace
from tests.support.webserver import Reply
from urlcore import parse

from .following import LOOPBACK, ending, follow


@pytest.mark.parametrize(
    "host", ["127.0.0.2", "0x7f000002", "127.2", "[::ffff:127.0.0.2]", "inside.test"]
)
def test_an_address_out_of_reach_is_listed_but_never_contacted(server, forbidden, dns, host):
    dns["inside.test"] = ["127.0.0.2"]
    target = forbidden.url(host=host)
    result = follow(server.redirect("/", target))
    assert (*ending(result), forbidden.requests) == ("refused", "address-not-allowed", [])
    assert result.hops[-1] == Hop(parse(target).href, None, "redirect")


def test_a_changed_dns_answer_gains_nothing(server, forbidden, dns):
    dns["shifty.test"] = iter([["127.0.0.1"], ["127.0.0.2"]]).__next__
    server.redirect("/", "/secret")
    result = follow(server.url(host="shifty.test"))
    assert ending(result) == ("refused", "address-not-allowed")
    assert (server.targets, forbidden.targets) == (["/"], [])


def test_of_several_addresses_only_an_allowed_one_is_used(server, forbidden, dns):
    dns["both.test"] = ["127.0.0.2", "127.0.0.1"]
    assert follow(server.url(host="both.test")).outcome == "arrived"
    assert (server.targets, forbidden.targets) == (["/"], [])


def test_no_credential_or_proxy_is_used(server, forbidden, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in "http_proxy", "HTTP_PROXY", "all_proxy":
        monkeypatch.setenv(name, forbidden.url())
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    server.route("/", Reply(302, {"Location": "/next"}))
    start = server.url(host="me:secret@127.0.0.1")
    assert follow(start).hops[0].url == start
    assert (server.targets, forbidden.targets) == (["/", "/next"], [])
    for request in server.requests:
        assert set(request.headers) == {
            *("Host", "User-Agent", "Accept", "Accept-Encoding", "Connection")
        }
        assert request.headers["Host"] == f"127.0.0.1:{server.port}"
        assert request.headers["User-Agent"].startswith("Plainlink")


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_trusted_certificate_is_accepted_on_either_loop(secure_server, trusted, run):
    assert run(trace(parse(secure_server.url(host="secure.test")), LOOPBACK)).title == "Secure"


def test_an_untrusted_certificate_is_rejected(secure_server):
    assert ending(follow(secure_server.url(host="secure.test"))) == ("unreachable", "tls")


def test_a_certificate_for_another_name_is_rejected(secure_server, trusted):
    assert ending(follow(secure_server.url(host="other.test"))) == ("unreachable", "tls")
    assert secure_server.requests == []


@pytest.mark.parametrize(
    "host", ["gone.test", "a..test", "a" * 300 + ".test", "a_!$&'{}.test", "☃.test", "."]
)
def test_an_unknown_name_is_a_dns_failure(server, host):
    assert ending(follow(server.url(host=host))) == ("unreachable", "dns")


def test_a_closed_port_is_a_connection_failure():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = follow(f"http://127.0.0.1:{unheard.getsockname()[1]}/")
    assert ending(result) == ("unreachable", "connection")


def test_a_dropped_request_is_not_sent_again(server):
    assert ending(follow(server.route("/", Reply(None)))) == ("unreachable", "connection")
    assert server.targets == ["/"]


@pytest.mark.parametrize(
    "answer",
    [
        b"SSH-2.0-Other\r\n\r\n",
        b"HTTP/1.1 99999 No\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\nunasked",
    ],
)
def test_a_garbled_answer_is_an_outcome(server, answer):
    result = follow(server.route("/", Reply(None, body=answer)))
    assert ending(result) == ("unreachable", "bad-response")


@pytest.mark.parametrize(
    "parameters",
    [b"charset=\xff", b"charset=hex", b"charset*=x''%", b"a*", b"(" * 5000, b";" * 30000],
    ids=lambda value: repr(value[:12]),
)
def test_a_strange_content_type_does_no_harm(server, parameters):
    reply = Reply(200, {"Content-Type": b"Text/HTML; " + parameters}, "<title>é</title>")
    assert follow(server.route("/", reply)).title == "é"


def test_the_declared_charset_is_used(server):
    headers = {"Content-Type": 'text/html;Charset="KOI8-R"'}
    reply = Reply(200, headers, "<title>Мир</title>".encode("koi8-r"))
    assert follow(server.route("/", reply)).title == "Мир"


def test_a_page_that_breaks_off_is_read_as_far_as_it_came(server):
    reply = Reply(200, {"Content-Length": "999"}, "<title>Half</title>")
    assert follow(server.route("/", reply)).title == "Half"


@pytest.mark.parametrize(
    "declaration",
    ["<meta charset=Shift_JIS>", "<meta http-equiv=Content-Type content='text/html;charset=sjis'>"],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(server, declaration):
    body = f"{declaration}<title>日本語</title>".encode("shift_jis")
    assert (
        follow(server.route("/", Reply(200, {"Content-Type": "text/html"}, body))).title == "日本語"
    )
