"""Throw-away PostgreSQL clusters on loopback."""

import os
import pwd
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg

from tests.support.leftovers import Watchdog
from tests.support.ports import free_port

# A test may have frozen the server, so it is woken first. SIGQUIT is PostgreSQL's immediate
# shutdown, which also ends its children and frees its shared memory.
STOP_AND_REMOVE = """
if read -r server < "$1/data/postmaster.pid"; then
    kill -s CONT "$server"
    kill -s QUIT "$server"
    for second in 1 2 3 4 5 6 7 8 9 10; do [ -e "$1/data/postmaster.pid" ] && sleep 1; done
fi
rm -rf "$1"
"""


@cache
def programs():
    """The folder that holds initdb and its siblings, or None."""
    debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[4])
    )
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class Cluster:
    """Runs inside a `with` block. Keyword arguments are server settings."""

    def __init__(self, **settings):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="plainlink-pg-"))
        self.watchdog = Watchdog(STOP_AND_REMOVE, self.folder)
        self.data = self.folder / "data"
        self.settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": self.folder,
            "max_connections": 200,
            **settings,
        }
        self.as_owner = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.as_owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self.run("initdb", "-U", "plainlink", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *exception):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)
        self.watchdog.dismiss()

    def run(self, program, *arguments):
        command = [programs() / program, "-D", self.data, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, **self.as_owner
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")

    def start(self):
        options = " ".join(f"-c {name}={value}" for name, value in self.settings.items())
        self.run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, database="postgres"):
        return f"postgresql://plainlink@127.0.0.1:{self.port}/{database}"

    def create_database(self, name, template="template1"):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}" TEMPLATE "{template}"')
        return self.url(name)
