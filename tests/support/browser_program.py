"""`plainlink browser` as its own process, which may reach only the given loopback networks."""

import re
import subprocess
import sys
from contextlib import contextmanager

from tests.support.server import ROOT
from tests.support.waiting import eventually

SECRET = "shared with the nodes"


@contextmanager
def browser_program(folder, *flags, reach="127.0.0.1/32"):
    """Yields its address. It runs in `folder`, with none of the nodes' settings."""
    command = [sys.executable, ROOT / "manage.py", "browser", "--bind", "127.0.0.1:0", *flags]
    environment = {
        "PLAINLINK_FETCH": reach,
        "PATH": "/usr/bin:/bin",
        "PLAINLINK_BROWSER_SECRET": SECRET,
    }
    log = folder / "log"
    with log.open("w") as errors:
        process = subprocess.Popen(command, cwd=folder, env=environment, stderr=errors)

    def port():
        assert process.poll() is None, log.read_text()
        return re.search(r"Listening on port (\d+)", log.read_text())

    try:
        yield f"http://127.0.0.1:{eventually(port, 60)[1]}"
    finally:
        process.terminate()
        process.wait(30)
    assert "Traceback" not in log.read_text(), log.read_text()
