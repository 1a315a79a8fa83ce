"""Today's code opens what each release stored, and answers as that release did."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from tests.support.server import ROOT, PreloadedServer, Server
from tests.support.waiting import eventually
from tests.upgrades.questions import ask, exported_links
from tests.upgrades.release import ADDRESS, RELEASES

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=str)

# Release 0.2.0 let these links redirect. What each now gets: its status, its dangers and a visit.
STRICTER = {
    "to-blocked": ("blocked", "", [410, None]),
    "to-look-alike": ("warned", "lookalike-host:xn--pypal-4ve.com", [200, None]),
    "imitation": ("warned", "imitated-brand:paypal-login.com", [200, None]),
}


@pytest.fixture
def server(empty_database, tmp_path):
    return PreloadedServer(tmp_path, DATABASE_URL=empty_database, **ADDRESS)


def without_new_fields(answer, recorded):
    """A later release may add fields to an answer, but may not change or drop any."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {k: without_new_fields(v, recorded[k]) for k, v in answer.items() if k in recorded}
    return answer


def assert_answers_as_recorded(server, release):
    expected = release.read("answers")
    with server:
        for slug in STRICTER.keys() & expected["links"].keys():
            status, dangers, visit = STRICTER[slug]
            expected["links"][slug]["status"] = status
            expected["export"][slug] |= {"status": status, "dangers": dangers}
            expected["visits"][slug] = visit
            # The background process applies new checks to the links that exist.
            eventually(lambda: server.request(f"/api/v1/links/{slug}").json()["status"] == status)  # noqa: B023
        answers = ask(server, release.read("credentials"))
    for subject, recorded in expected.items():
        assert without_new_fields(answers[subject], recorded) == recorded, subject


def test_released_database_has_a_row_in_every_table(release, server, empty_database, tmp_path):
    release.load_database(server)
    if empty_database:
        database = psycopg.connect(empty_database)
        names = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    else:
        database = sqlite3.connect(tmp_path / "plainlink.sqlite3")
        names = "SELECT name FROM sqlite_master WHERE type = 'table'"
    with closing(database):
        tables = [name for (name,) in database.execute(names).fetchall()]
        assert "shortener_link" in tables
        assert [t for t in tables if not database.execute(f"SELECT 1 FROM {t}").fetchall()] == []


def test_upgraded_database_answers_as_before(release, empty_database, tmp_path):
    server = Server(tmp_path, DATABASE_URL=empty_database, **ADDRESS)
    release.load_database(server)
    assert_answers_as_recorded(server, release)


@pytest.mark.slow
def test_restored_backup_answers_as_before(release, server):
    server.manage("restore", release.folder / "backup.jsonl.gz")
    server.manage("migrate", "--check")
    assert_answers_as_recorded(server, release)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["export.csv", "export.jsonl"])
def test_export_still_imports(release, empty_database, tmp_path, name):
    # With the real settings, because an import takes only password hashes of the default hasher.
    server = Server(tmp_path, DATABASE_URL=empty_database, **ADDRESS)
    server.manage("domain", "add", "https://go.example")
    server.manage("importlinks", release.folder / name)
    recorded = release.read("answers")["export"]
    # An import takes over no result of a trace, but has the link traced again.
    for row in recorded.values():
        row.pop("check_result", None)
        row.pop("checked_at", None)
    if "imitation" in recorded:
        recorded["imitation"] |= {"status": "warned", "dangers": STRICTER["imitation"][1]}
    imported = without_new_fields(exported_links(server), recorded)
    # An export holds no rules, so a link that one blocked or held comes in blocked or held itself.
    for slug in ("ruled-out", "listed", "held"):
        for column in ("blocked_at", "block_reason", "review_reason"):
            del recorded[slug][column], imported[slug][column]
    assert imported == recorded


class ReleasedMaster(Server):
    """Uses the names that a master of release 0.1.0 looks up again on each reload."""

    cwd = ROOT

    def command(self):
        options = [f"--bind=127.0.0.1:{self.port}", "--worker-class=shortener.site.worker.Worker"]
        application = "shortener.site.asgi:application"
        return [sys.executable, "-m", "gunicorn", "--no-control-socket", *options, application]


@pytest.mark.slow
def test_running_master_finds_the_worker_and_the_background_process(release, tmp_path):
    server = ReleasedMaster(tmp_path)
    release.load_database(server)
    server.manage("migrate")
    with server:
        assert server.visit("plain").status == 302

    command = [sys.executable, "-m", "shortener.site.background"]
    with closing(sqlite3.connect(tmp_path / "plainlink.sqlite3", isolation_level=None)) as database:
        database.execute("UPDATE shortener_ratecount SET expires = 0")
        with subprocess.Popen(command, cwd=ROOT, env=server.environment) as background:
            try:
                eventually(
                    lambda: not database.execute("SELECT 1 FROM shortener_ratecount").fetchall()
                )
            finally:
                background.terminate()
