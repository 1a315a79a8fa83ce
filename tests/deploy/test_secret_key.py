"""A node or command with any key but the database's refuses to run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import postgres
from tests.support.server import ROOT, Server
from tests.support.waiting import eventually


class BareGunicorn(Server):
    cwd = ROOT

    def command(self):
        options = [f"--bind=127.0.0.1:{self.port}", "--worker-class=shortener.site.worker.Worker"]
        application = "shortener.site.asgi:application"
        return [sys.executable, "-m", "gunicorn", "--no-control-socket", *options, application]


class BackgroundProcess(Server):
    def command(self):
        return [sys.executable, "-m", "shortener.site.background"]


@pytest.fixture(scope="module")
def first(new_server):
    return new_server(migrated=True)


@pytest.fixture
def shared(first):
    url = first.environment["DATABASE_URL"] or f"sqlite:///{first.folder}/plainlink.sqlite3"
    return {"DATABASE_URL": url}


@pytest.mark.parametrize("kind", [Server, BareGunicorn, BackgroundProcess])
def test_node_without_the_key_does_not_start_and_makes_none(kind, shared, tmp_path):
    node = kind(tmp_path, **shared)
    done = subprocess.run(
        node.command(), cwd=ROOT, env=node.environment, capture_output=True, text=True, timeout=90
    )
    assert done.returncode
    assert "PLAINLINK_SECRET_KEY is not set" in done.stderr
    assert "plainlink reset-secret-key" in done.stderr
    assert not (tmp_path / "secret-key").exists()


@pytest.mark.parametrize(
    "command",
    [
        ["migrate"],
        ["backup", "-"],
        pytest.param(["shorten", "example.org"], marks=pytest.mark.slow),
        pytest.param(["changepassword", "anna"], marks=pytest.mark.slow),
    ],
    ids=" ".join,
)
def test_command_with_another_key_refuses_in_one_line(command, shared, tmp_path):
    done = Server(tmp_path, **shared).manage(*command, check=False, PLAINLINK_SECRET_KEY="another")
    [line] = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 1
    assert "The secret key in PLAINLINK_SECRET_KEY is not the one" in line


def test_node_with_the_shared_key_runs_and_saves_no_file(first, shared, tmp_path):
    key = (first.folder / "secret-key").read_text()
    with BareGunicorn(tmp_path, PLAINLINK_SECRET_KEY=key, **shared) as node:
        assert node.visit(node.shorten("https://example.org/")).status == 302
    assert not (tmp_path / "secret-key").exists()


def test_key_that_fits_is_not_reset(first):
    assert "nothing was reset" in first.manage("reset-secret-key", "--yes", check=False).stderr


@pytest.mark.slow
def test_of_two_new_nodes_without_a_shared_key_only_one_gets_the_database(
    new_database, tmp_path_factory
):
    url = new_database()
    nodes = [Server(tmp_path_factory.mktemp("node"), DATABASE_URL=url) for _n in range(2)]
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda node: node.manage("migrate", check=False), nodes))
    has_key = [(node.folder / "secret-key").exists() for node in nodes]
    outcomes = zip([run.returncode for run in runs], has_key, strict=True)
    assert sorted(outcomes) == [(0, True), (1, False)]


@pytest.mark.slow
def test_node_that_started_during_an_outage_stops_when_the_database_is_back(tmp_path):
    with postgres.Cluster(fsync="off") as cluster:
        Server(tmp_path, DATABASE_URL=cluster.url()).manage("migrate")
        cluster.stop()
        node = BareGunicorn(tmp_path, DATABASE_URL=cluster.url(), PLAINLINK_SECRET_KEY="another")
        node.ready_status = 503
        with node:
            cluster.start()
            eventually(lambda: node.process.poll() is not None, 30)
    assert "is not the one that this database uses" in node.log.read_text()


@pytest.mark.slow
def test_backup_brings_a_lost_key_back(new_server, tmp_path):
    node = new_server(migrated=True)
    key = (node.folder / "secret-key").read_text()
    node.manage("backup", tmp_path / "backup")
    (node.folder / "secret-key").unlink()
    node.manage("restore", tmp_path / "backup")
    assert (node.folder / "secret-key").read_text() == key
    node.manage("shorten", "example.org")
