import re
import socket
from urllib.parse import quote, urlencode

import pytest

from shortener.screening.ratelimits import CREATE
from shortener.site.server import GUNICORN_SETTINGS
from shortener.web.gateway import BODY_LIMITS, MAX_API_MESSAGE_BYTES, MAX_MESSAGE_BYTES
from tests.drills.nginx import HOST, Nginx
from tests.support.server import ROOT
from tests.support.webserver import Reply, WebServer

pytestmark = pytest.mark.database_independent

# Each & triples inside a query.
LONGEST = "https://example.org/?".ljust(16_384, "&")


@pytest.fixture(scope="module")
def node(new_server):
    with new_server(
        migrated=True,
        preloaded=True,
        PLAINLINK_URL=f"https://{HOST}",
        PLAINLINK_TRUSTED_PROXIES="127.0.0.1",
        PLAINLINK_METRICS_TOKEN="scraper",
    ) as running:
        yield running


@pytest.fixture(scope="module")
def nginx(node, program):
    program("nginx")
    with Nginx([node.port]) as running:
        yield running


def test_form_works_over_tls(nginx):
    form = nginx.request("/")
    assert "Secure" in form.headers["Set-Cookie"]
    assert "max-age" in form.headers["Strict-Transport-Security"]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    nginx.request(
        "/",
        body=urlencode({"url": LONGEST, "slug": "form", "csrfmiddlewaretoken": token}),
        headers={
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": form.headers["Set-Cookie"].partition(";")[0],
            "Origin": f"https://{HOST}",
        },
    )
    assert nginx.request("/form").headers["Location"] == LONGEST


@pytest.mark.parametrize("page", ["/expand", "/"])
def test_longest_address_fits_into_a_query(nginx, page):
    path = f"{page}?url={quote(LONGEST, safe='')}"
    assert nginx.request(path).status == 200
    assert nginx.request(path, tls=False).headers["Location"] == f"https://{HOST}{path}"


def test_plain_http_stays_on_its_short_domain(nginx):
    answer = nginx.request("/help", tls=False, headers={"Host": "example.link"})
    assert answer.headers["Location"] == "https://example.link/help"


def test_every_certbot_command_in_the_docs_makes_nginx_load_the_certificate():
    pages = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    commands = re.findall(r"^certbot certonly .*", pages.replace("\\\n", ""), re.MULTILINE)
    assert commands
    assert all("--deploy-hook 'systemctl reload nginx'" in command for command in commands)


def test_certificate_challenges_are_served_without_tls(nginx):
    challenge = nginx.folder / ".well-known/acme-challenge/abc"
    challenge.parent.mkdir(parents=True)
    challenge.write_text("proof")
    assert nginx.request("/.well-known/acme-challenge/abc", tls=False).text == "proof"


@pytest.mark.parametrize("path", ["/-/metrics", "/-/%6detrics", "/-//metrics?a", "/go/-/metrics"])
def test_metrics_are_not_public_even_with_the_token(nginx, node, path):
    headers = {"Authorization": "Bearer scraper"}
    assert node.request("/-/metrics", headers=headers).status == 200
    answer = nginx.request(path, headers=headers)
    assert (answer.status, "nginx" in answer.text) == (404, True)


@pytest.mark.parametrize("path", ["/", "/api/v1/links", *BODY_LIMITS])
def test_plainlink_explains_a_body_of_any_size_before_nginx_has_stored_it(nginx, path):
    answer = nginx.request(path, body=b"", headers={"Content-Length": str(2**32)})
    assert answer.status == 413
    if path.startswith("/api/"):
        assert answer.json()["code"] == "too-large"
    else:
        assert "the limit for its body" in answer.text


def test_sender_who_reads_only_after_sending_gets_the_refusal(nginx):
    for body in (bytes(30_000_000), iter([bytes(1_000_000)] * 30)):
        assert nginx.request("/api/v1/check", body=body).json()["code"] == "too-large"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["/expand", "/api/v1/check"])
def test_message_up_to_its_limit_passes_and_no_larger_one(nginx, node, path):
    if path == "/expand":
        kind, limit = "multipart/form-data; boundary=b", MAX_MESSAGE_BYTES
        start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.eml"\r\n\r\n'
        start, end = start + b"Content-Type: application/pdf\n\n%PDF-", b"\r\n--b--\r\n"
    else:
        kind, limit = "application/json", MAX_API_MESSAGE_BYTES
        start, end = rb'{"message": "Content-Type: application/pdf\n\n%PDF-', b'"}'
    headers = {"Content-Type": kind}
    answer = nginx.request(path, body=start.ljust(limit - len(end)) + end, headers=headers)
    assert "unread-part" in answer.text
    too_long = headers | {"Content-Length": str(limit + 1)}
    assert node.request(path, method="POST", headers=too_long).status == 413


def test_rate_limits_see_the_visitor_and_not_what_they_claim(new_server, program):
    program("nginx")
    with (
        new_server(
            migrated=True,
            preloaded=True,
            PLAINLINK_TRUSTED_PROXIES="127.0.0.0/8",
            PLAINLINK_RATE_LIMIT="on",
        ) as node,
        Nginx([node.port]) as nginx,
    ):

        def create(source, claim):
            body, headers = {"url": "example.org"}, {"X-Forwarded-For": f"192.0.2.{claim}"}
            return nginx.request("/api/v1/links", body=body, headers=headers, source=source).status

        # Twice the limit, in case a new window begins on the way.
        assert any(create("127.0.0.2", n) == 429 for n in range(2 * CREATE.count + 1))
        assert create("127.0.0.3", 1) == 201


def test_logs_hold_failures_but_nothing_about_the_visitor(program):
    program("nginx")
    visitor = {"source": "127.0.0.77", "headers": {"User-Agent": "secret", "Referer": "secret"}}
    with socket.socket() as dead_node:
        dead_node.bind(("127.0.0.1", 0))
        with Nginx([dead_node.getsockname()[1]]) as nginx:
            assert nginx.request("/secret", **visitor).status == 502
            assert nginx.request("/secret" * 10_000, **visitor).status == 414
            assert nginx.request("/.well-known/acme-challenge/secret", tls=False, **visitor).body
            for port in (nginx.port, nginx.plain_port):
                with socket.create_connection(("127.0.0.1", port), 30, ("127.0.0.77", 0)) as raw:
                    raw.sendall(b"\x16\x03\x01\x00\x06secret")
                    raw.recv(100)
            logs = nginx.logs()
    assert "status=502" in logs
    assert "secret" not in logs
    assert "127.0.0.77" not in logs


def test_busy_nodes_stay_in_use_and_their_refusal_reaches_the_visitor(program):
    program("nginx")
    with WebServer() as one, WebServer() as two, Nginx([one.port, two.port]) as nginx:
        for busy_node in (one, two):
            busy_node.route("/secret", Reply(503, {"Retry-After": "2"}))
        answers = [nginx.request("/secret") for _ in range(30)]
        logs = nginx.logs()
    assert {(answer.status, answer.headers["Retry-After"]) for answer in answers} == {(503, "2")}
    assert len(one.requests) + len(two.requests) == len(answers)
    assert "status=503" in logs
    assert "secret" not in logs


def test_nginx_closes_idle_connections_before_a_worker_does():
    [seconds] = re.findall(r"keepalive_timeout (\d+)s", (ROOT / "deploy/nginx.conf").read_text())
    assert int(seconds) < GUNICORN_SETTINGS["keepalive"]
