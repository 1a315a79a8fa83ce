"""What the test command promises, shown on small runs of pytest itself."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.drills.processes import is_listening
from tests.support import postgres
from tests.support.leftovers import ProcessGroup
from tests.support.server import ROOT
from tests.support.waiting import eventually

NEVER_ENDS = """
import json, os, pathlib, time
from tests.support.database import CLUSTER
from tests.support.server import PreloadedServer

def test_never_ends(pytestconfig, tmp_path):
    cluster = pytestconfig.stash[CLUSTER]
    server = PreloadedServer(tmp_path, DATABASE_URL=cluster.url())
    # Without a `with` block nothing but the watchdog can stop it.
    server.start()
    pathlib.Path("draft").write_text(json.dumps({
        "folder": str(cluster.folder),
        "ports": [cluster.port, server.port],
        "groups": [
            int((cluster.data / "postmaster.pid").read_text().split()[0]), server.process.pid
        ],
    }))
    os.rename("draft", "started")
    time.sleep(600)
"""


@pytest.fixture
def start_pytest(tmp_path):
    """Run pytest on one file with our plugin, and without Django, which takes long to load."""

    def start(source, *arguments):
        (tmp_path / "test_inner.py").write_text(source)
        variables = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        variables |= {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        plugins = ["-p", "xdist", "-p", "tests.support.database"]
        command = [sys.executable, "-m", "pytest", *plugins, f"--basetemp={tmp_path}/inner"]
        return ProcessGroup([*command, *arguments, "test_inner.py"], cwd=tmp_path, env=variables)

    return start


def living_process_groups():
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(group) for group, state in rows if not state.startswith("Z")}


@pytest.mark.skipif(not postgres.programs(), reason="PostgreSQL is not installed.")
@pytest.mark.parametrize(
    ("workers", "kill"),
    [
        pytest.param(0, os.killpg, id="whole process group"),
        pytest.param(0, os.kill, id="pytest alone"),
        pytest.param(1, os.kill, id="pytest but not its worker"),
    ],
)
@pytest.mark.slow
def test_killed_run_leaves_no_database_and_no_server(start_pytest, tmp_path, workers, kill):
    note = tmp_path / "started"
    with start_pytest(NEVER_ENDS, "--database=postgresql", f"-n{workers}") as run:
        eventually(lambda: note.exists() or run.poll() is not None, 120)
        started = json.loads(note.read_text())
        assert living_process_groups().issuperset(started["groups"])
        kill(run.pid, signal.SIGKILL)
        eventually(lambda: living_process_groups().isdisjoint(started["groups"]), 60)
        # A killed process is listed as dead while its other threads may still hold its sockets.
        eventually(lambda: not any(map(is_listening, started["ports"])))
        eventually(lambda: not Path(started["folder"]).exists())


@pytest.mark.parametrize(
    ("source", "workers", "status"),
    [
        pytest.param("def test_b(): pytest.skip()", 0, 1, id="one process"),
        pytest.param("def test_b(): pytest.skip()", 2, 1, id="workers"),
        pytest.param("pytest.skip(allow_module_level=True)", 1, 1, id="whole file"),
        pytest.param("", 1, 0, id="no skip"),
    ],
)
def test_fail_on_skip_fails_a_run_with_a_skip(start_pytest, source, workers, status):
    source = f"import pytest\ndef test_a(): pass\n{source}"
    with start_pytest(source, "--database=sqlite", "--fail-on-skip", f"-n{workers}") as run:
        assert run.wait(120) == status
