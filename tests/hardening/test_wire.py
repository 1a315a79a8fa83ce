"""What only a real server carries: raw bytes in the request line and headers, and sizes."""

import http.client
import re
import socket

import pytest

from shortener.web import gateway
from tests.hardening.discovery import SOURCE, names_in_source
from tests.hardening.values import CHARSETS, MARKUP
from tests.hardening.verdict import faults_in

RAW = [MARKUP.encode(), b"\0", b"\xff\xed\xa0\x80", b"9" * 5000, b"http://[", b""]
PATHS = [b"/", b"/active", b"/-/go/active", b"/api/v1/links", b"/static/plainlink/icon.svg"]
# Read by Django, the static files or the fast lane, which our source does not show.
HEADERS = [
    *("Accept-Encoding", "Accept-Language", "Content-Type", "Cookie", "Host", "If-Modified-Since"),
    *("If-None-Match", "Origin", "Range", "User-Agent", "X-CSRFToken", "X-Forwarded-For"),
]
COOKIES = [b"sessionid", b"csrftoken", b"messages", b"django_language"]


@pytest.fixture(scope="module")
def server(new_server):
    with new_server(PLAINLINK_TRUSTED_PROXIES="127.0.0.1/32") as server:
        server.shorten("https://example.org/", slug="active")
        yield server


def exchange(server, method, target, *headers):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"\r\n".join([b"%b %b HTTP/1.1" % (method, target), *headers, b"\r\n"]))
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status, response.headers, response.read()


def requests():
    names = HEADERS + names_in_source(r'request\.headers\.get\("([\w-]+)"')
    lines = [b"%b: %b" % (name.encode(), value) for name in names for value in RAW]
    lines += [b"Cookie: %b=%b" % (name, value) for name in COOKIES for value in RAW]
    lines += [b"Range: bytes=5-1", b"Range: bytes=1-2", b"Range: bytes=-" + b"9" * 5000]
    for path in PATHS:
        yield from ((b"GET", path, line) for line in lines)
        for value in [*RAW, b"%00", b"%ff%ed%a0%80"]:
            yield from ((b"GET", path + mark + value) for mark in (b"", b"?url="))
    yield from ((b"POST", b"/", line) for line in lines)
    for charset in CHARSETS:
        for value in (b"=%b", b"*=%b''%%41", b"*=utf-8''%b%%00"):
            yield b"GET", b"/?url=%41", b"Content-Type: a/b; charset" + value % charset.encode()


def test_no_bytes_in_the_request_line_a_header_or_a_cookie_break_the_server(server):
    faults = []
    for request in requests():
        status, headers, body = exchange(server, *request)
        # The HTTP parser refuses some before any code of ours runs.
        if status != 400 or b"Invalid HTTP request" not in body:
            found = faults_in(request[1].decode("latin-1"), status, headers, body)
            faults += [f"{fault}: {[part[:50] for part in request]}" for fault in found]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("path", "limit"),
    [
        ("/", gateway.MAX_BODY_BYTES),
        ("/api/v1/links", gateway.MAX_BODY_BYTES),
        (gateway.UPLOAD_PATHS[0], gateway.MAX_UPLOAD_BYTES),
    ],
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(server, path, limit):
    length = b"Content-Length: %d" % (limit + 1)
    status, _headers, body = exchange(server, b"POST", path.encode(), length)
    assert status == 413
    assert b"the limit for its body is" in body


def test_headers_past_their_limit_are_refused(server):
    status, _headers, body = exchange(
        server, b"GET", b"/", b"A: " + b"a" * gateway.MAX_HEADER_BYTES
    )
    assert status == 431
    assert b"64 KiB" in body


def test_the_policy_allows_no_inline_code_and_no_template_has_any(server):
    policy = server.request("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert not re.search(r"unsafe|\*|https?:", policy)
    inline = re.compile(r"<script(?![^>]*\ssrc=)|<style|\s(?:on[a-z]+|style)=[\"']")
    templates = list(SOURCE.rglob("*.html"))
    assert templates
    assert [file.name for file in templates if inline.search(_markup(file))] == []


def _markup(template):
    return re.sub("{%.*?%}", "", template.read_text())
