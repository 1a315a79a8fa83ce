"""Plainlink as others install it: into a clean environment, away from this checkout.

The wheel is installed without constraints, so it gets the newest libraries that pyproject.toml
allows. The install from git gets the pinned versions.
"""

import os
import re
import subprocess
import sys
from contextlib import suppress
from itertools import repeat

import pytest

from tests.support.server import ROOT, Server
from tests.support.waiting import eventually
from tests.support.webserver import Reply, WebServer

CLEAN = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "DJANGO", "PLAINLINK"))}


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)

    def run(*command):
        subprocess.run(command, cwd=folder, env=CLEAN, check=True)

    run(sys.executable, "-m", "venv", "venv")
    if request.param == "wheel":
        run("venv/bin/pip", "wheel", "--quiet", "--no-deps", ROOT)
        run("venv/bin/pip", "install", "--quiet", *folder.glob("*.whl"))
    else:
        pinned = f"--constraint={ROOT / 'requirements.txt'}"
        run("venv/bin/pip", "install", "--quiet", pinned, f"git+{ROOT.as_uri()}")
    return folder


@pytest.fixture(scope="module")
def server(installed):
    server = Server(installed)
    with server.log.open("wb") as log:
        server.process = subprocess.Popen(
            ["venv/bin/plainlink", "serve", "--workers=1", f"--bind=127.0.0.1:{server.port}"],
            cwd=installed,
            env=CLEAN | {"PLAINLINK_FETCH": "off", "PLAINLINK_METRICS_TOKEN": "scraper"},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )

    def is_ready():
        assert server.process.poll() is None, server.log.read_text()
        with suppress(OSError):
            return server.request("/healthz").status == 200

    try:
        eventually(is_ready, 90)
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log.read_text()


def test_main_job_works_in_a_browser(server, page):
    answers = []
    page.on("response", lambda answer: answers.append((answer.url, answer.status)))
    page.goto(server.url)
    page.fill("[name=url]", "müller.de/straße?a[]=1")
    with page.expect_navigation():
        page.press("[name=url]", "Enter")
    slug = re.search(rf"{re.escape(server.url)}/(\w{{8}})\b", page.content())[1]
    destination = "https://xn--mller-kva.de/stra%C3%9Fe?a[]=1"
    assert server.visit(slug).headers["Location"] == destination
    page.goto(f"{server.url}/{slug}+")
    assert "müller.de" in page.inner_text("main")
    page.goto(f"{server.url}/admin/")
    assert any(url.endswith("plainlink.css") for url, _status in answers)
    assert [answer for answer in answers if answer[1] >= 400] == []


def test_every_file_of_both_packages_is_installed(installed):
    [packages] = installed.glob("venv/lib/*/site-packages")
    ours = subprocess.check_output(["git", "ls-files", "shortener", "urlcore"], cwd=ROOT, text=True)
    assert [name for name in ours.splitlines() if not (packages / name).exists()] == []


def test_licence_is_installed(installed):
    [metadata] = installed.glob("venv/lib/*/site-packages/plainlink-*.dist-info")
    assert "License-Expression: MIT" in (metadata / "METADATA").read_text()
    assert "the Plainlink contributors" in (metadata / "licenses/LICENSE").read_text()


def test_metrics_are_served(server):
    answer = server.request("/-/metrics", headers={"Authorization": "Bearer scraper"})
    assert "# TYPE plainlink_workers gauge" in answer.text


def test_fetcher_follows_a_redirect_and_cuts_off_a_flood(installed):
    program = (
        "import asyncio, sys, urlcore; from shortener.fetcher import Reach, trace;"
        "result = asyncio.run(trace(urlcore.parse(sys.argv[1]), Reach.parse('127.0.0.1/32')));"
        "print(len(result.hops), result.reason)"
    )
    with WebServer() as site:
        site.route("/flood", Reply(None, body=repeat(b"HTTP/1.1 103 Early Hints\r\n\r\n" * 1000)))
        command = ["venv/bin/python", "-c", program, site.redirect("/", "/flood")]
        output = subprocess.check_output(command, cwd=installed, env=CLEAN, text=True)
    assert output == "2 bad-response\n"


def test_urlcore_works_without_settings(installed):
    program = (
        "import sys, urlcore; print(urlcore.normalize('müller.de'));"
        "print(urlcore.analyze('').error.message); assert 'shortener' not in sys.modules"
    )
    command = ["venv/bin/python", "-c", program]
    output = subprocess.check_output(command, cwd=installed, env=CLEAN, text=True)
    assert output.startswith("https://xn--mller-kva.de/\nEnter an address")


def test_pages_are_translated(server):
    assert "Link kürzen" in server.request("/", headers={"Accept-Language": "de"}).text
