"""The whole stack: `serve`, gunicorn and the database under test."""

import json
import os
import random
import re
import signal
import socket
import string
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.server import ROOT, Server
from tests.support.waiting import eventually

DESTINATIONS = json.loads((ROOT / "tests/cases/destinations.json").read_text())


@pytest.fixture(scope="module")
def server(new_server):
    with new_server(workers=2, preloaded=False) as running:
        yield running


@pytest.mark.parametrize("case", DESTINATIONS, ids=lambda case: ascii(case["input"][:50]))
def test_destination_arrives_byte_for_byte_or_is_refused(server, case):
    answer = server.request("/api/v1/links", body={"url": case["input"]})
    if "refused" in case:
        assert (answer.status, answer.json()["code"]) == (422, case["refused"])
        return
    assert answer.json()["url"] == case["url"]
    visit = server.visit(answer.json()["slug"])
    assert (visit.status, visit.headers["Location"]) == (302, case["url"])
    assert visit.headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in visit.headers


def test_longest_address_is_stored_and_served(server):
    noise = "".join(random.Random(1).choices(string.ascii_letters, k=16_384))
    url = f"https://example.org/{noise}"[:16_384]
    assert server.visit(server.shorten(url)).headers["Location"] == url


def test_static_files_and_health_are_served_on_any_host(server):
    for path in ("/static/plainlink/plainlink.css", "/static/admin/css/base.css", "/healthz"):
        answer = server.request(path, headers={"Host": "node_7.internal"})
        assert answer.status == 200
        assert answer.body


def test_oversized_body_is_refused_before_it_is_sent(server):
    answer = server.request("/api/v1/links", method="POST", headers={"Content-Length": "30000000"})
    assert (answer.status, answer.json()["code"]) == (413, "too-large")


def test_stranger_cannot_send_a_large_upload(server):
    headers = {"Content-Length": "30000000", "Cookie": "sessionid=" + "a" * 32}
    answer = server.request("/admin/shortener/importjob/add/", method="POST", headers=headers)
    assert answer.status == 413


def test_oversized_body_of_unknown_length_is_refused(server):
    assert server.request("/expand", body=iter([b"x" * 2**20, b"x"])).status == 413


def test_oversized_headers_are_refused(server):
    assert server.request("/", headers={"X-Padding": "x" * 70_000}).status == 431
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        with suppress(ConnectionError):
            connection.sendall(b"GET / HTTP/1.1\r\nX-Padding: " + b"x" * 300_000)
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_workers_report_an_untrusted_proxy_once_between_them(server):
    for _ in range(40):
        server.request("/robots.txt", headers={"X-Forwarded-For": "198.51.100.9"})
    assert server.log.read_text().count("PLAINLINK_TRUSTED_PROXIES") == 1
    assert "198.51.100.9" not in server.log.read_text()


def test_master_loads_no_code_that_a_reload_should_renew():
    code = "import sys, shortener.site.server, shortener.site.worker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"django", "shortener.web.gateway"} & set(loaded)


def background_processes(server):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    return re.findall(rf"(\d+) +{server.process.pid} .*site\.background", listing)


@pytest.mark.database_independent
def test_background_process_is_restarted_and_stopped_with_the_server(new_server):
    with new_server(preloaded=False) as server:
        [first] = eventually(lambda: background_processes(server))
        os.kill(int(first), signal.SIGKILL)
        [second] = eventually(lambda: set(background_processes(server)) - {first})
        server.process.terminate()
        assert server.process.wait(30) == 0
        with pytest.raises(ProcessLookupError):
            os.kill(int(second), 0)


@pytest.mark.database_independent
def test_no_process_runs_code_from_the_current_folder(new_server, tmp_path):
    ran = tmp_path / "ran"
    packages = [f"{name}/__init__.py" for name in ("shortener", "urlcore", "django", "gunicorn")]
    for name in (*packages, "json.py", "gunicorn.conf.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"open({str(ran)!r}, 'a').write({name!r})")
    server = new_server(preloaded=False, PLAINLINK_METRICS_TOKEN="scraper")
    server.cwd = tmp_path
    scraper = {"Authorization": "Bearer scraper"}
    with server:
        page = {"message": '<a href="https://example.org/">a</a>', "format": "html"}
        assert len(server.request("/api/v1/check", body=page).json()["links"]) == 1
        eventually(
            lambda: "background_running 1" in server.request("/-/metrics", headers=scraper).text, 60
        )
    assert not ran.exists(), ran.read_text()


@pytest.mark.database_independent
def test_address_defaults_to_the_bind_address(new_server):
    with new_server(PLAINLINK_URL="", preloaded=False) as server:
        answer = server.request("/api/v1/links", body={"url": "example.org", "slug": "a"})
        assert answer.json()["short_url"] == f"{server.url}/a"


def test_passwords_get_the_slow_hasher_outside_the_tests(tmp_path):
    code = "from django.contrib.auth.hashers import make_password; print(make_password('a'))"
    printed = Server(tmp_path).manage("shell", "--no-imports", "--command", code).stdout
    algorithm, rounds, *_rest = printed.split("$")
    assert algorithm == "pbkdf2_sha256"
    assert int(rounds) >= 1_000_000


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PLAINLINK_URL", "short.example"),
        ("PLAINLINK_URL", "https://short.example/?a"),
        ("PLAINLINK_SCHEMES", "https,JavaScript"),
        ("PLAINLINK_CREATE", "nobody"),
        ("PLAINLINK_INTRANET", "maybe"),
        ("PLAINLINK_FETCH", "everything"),
        ("PLAINLINK_STALE_SECONDS", "-1"),
        ("PLAINLINK_TRUSTED_PROXIES", "proxy"),
        ("PLAINLINK_TIME_ZONE", "Moon/Base"),
        ("PLAINLINK_LOGO", "missing.svg"),
        ("PLAINLINK_IMPRINT", "missing.txt"),
        ("PLAINLINK_CONTACT", "the office"),
        ("PLAINLINK_MAIL_URL", "mail.example.org"),
        ("DATABASE_URL", "mysql://localhost/links"),
    ],
)
def test_wrong_setting_stops_start_up_and_is_named(tmp_path, name, value):
    done = Server(tmp_path, **{name: value}).manage("check", check=False)
    assert done.returncode == 1
    assert name in done.stderr
    assert "Traceback" not in done.stderr
