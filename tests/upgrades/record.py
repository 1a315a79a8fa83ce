"""Record what a release stores and answers, for the upgrade tests of all later ones.

    python -m tests.upgrades.record VERSION COMMIT

First write releases/VERSION/fill.py, starting from the previous release's. The commit's own code
runs it. Never record a release twice: its files stand for installations that already exist.
"""

import gzip
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg

from tests.support import postgres
from tests.support.server import ROOT, Server
from tests.upgrades.questions import ask
from tests.upgrades.release import ADDRESS, FOLDER

# No backup holds these two tables, so each database gets its rows directly.
RATE_COUNTS = """
    INSERT INTO shortener_ratecount ("key", "count", expires) VALUES ('count', 1, 32472144000);
    INSERT INTO shortener_cacheentry (cache_key, value, expires) VALUES ('key', '', '2999-01-01');
"""
MAIL_COLUMNS = "recipient, sealed, queued_at, due_at"


class ReleasedServer(Server):
    """Runs the code in `cwd` instead of this checkout's."""

    def __init__(self, code, folder, **variables):
        folder.mkdir()
        super().__init__(folder, **ADDRESS, **variables)
        self.cwd = code

    def command(self):
        return [sys.executable, "manage.py", *super().command()[2:]]

    def manage(self, *arguments):
        command = [sys.executable, "manage.py", *arguments]
        return subprocess.run(
            command,
            cwd=self.cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )


def check_out(commit, scratch):
    """A folder with the commit's code, and beside it the libraries that it pinned."""
    code = scratch / "code"
    subprocess.run(["git", "archive", "-o", scratch / "code.tar", commit], cwd=ROOT, check=True)
    shutil.unpack_archive(scratch / "code.tar", code)
    install = ["pip", "install", "--quiet", "--target=.", "--requirement=requirements.txt"]
    subprocess.run([sys.executable, "-m", *install], cwd=code, check=True)
    return code


def record(target, commit, scratch):
    def save(name, content):
        assert str(scratch).encode() not in content, f"{name} holds a path of this machine."
        packed = gzip.compress(content, mtime=0) if name.endswith(".gz") else content
        (target / name).write_bytes(packed)

    def save_json(name, value):
        save(name, json.dumps(value, indent=1, ensure_ascii=False).encode() + b"\n")

    code, data = check_out(commit, scratch), scratch / "sqlite"
    site = ReleasedServer(code, data)
    site.manage("migrate", "--verbosity=0")
    output = site.manage("shell", "--no-imports", "-c", (target / "fill.py").read_text()).stdout
    credentials = json.loads(output.splitlines()[-1])
    save_json("credentials.json", credentials)
    with site:
        for slug in ("plain", "plain", "limited", "used-up", "anonymous"):
            site.visit(slug, headers={"Referer": "https://news.example.com/"})
        site.visit("plain", headers={"User-Agent": "Googlebot/2.1"})

    with closing(sqlite3.connect(data / "plainlink.sqlite3")) as database:
        database.executescript(RATE_COUNTS)
        database.execute("VACUUM INTO ?", [str(scratch / "copy")])
        # No backup holds waiting mail either, and only the release itself can encrypt it.
        mail = database.execute(f"SELECT {MAIL_COLUMNS} FROM shortener_queuedmail").fetchall()
    save("plainlink.sqlite3.gz", (scratch / "copy").read_bytes())
    save("secret-key", (data / "secret-key").read_bytes())
    site.manage("backup", scratch / "backup")
    save("backup.jsonl.gz", gzip.decompress((scratch / "backup").read_bytes()))
    for kind in ("csv", "jsonl"):
        save(f"export.{kind}", site.manage("exportlinks", f"--format={kind}").stdout.encode())
    with site:
        answers = ask(site, credentials)
    save_json("answers.json", answers)

    with postgres.Cluster(fsync="off") as cluster:
        url = cluster.create_database("plainlink")
        site = ReleasedServer(code, scratch / "postgresql", DATABASE_URL=url)
        site.manage("restore", scratch / "backup")
        with psycopg.connect(url) as database:
            database.execute(RATE_COUNTS)
            insert = f"INSERT INTO shortener_queuedmail ({MAIL_COLUMNS}) VALUES (%s, %s, %s, %s)"
            database.cursor().executemany(insert, mail)
        dump = [postgres.programs() / "pg_dump", "--inserts", "--no-owner", url]
        # Only psql understands the lines that start with a backslash.
        save("postgresql.sql.gz", re.sub(rb"(?m)^\\.*", b"", subprocess.check_output(dump)))
        with site:
            assert ask(site, credentials) == answers, "The two databases answer differently."


if __name__ == "__main__":
    version, commit = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        record(FOLDER / version, commit, Path(scratch))
