"""The files that one release made, kept in releases/VERSION/. `record.py` writes them."""

import gzip
import json
import shutil
from pathlib import Path

import psycopg

FOLDER = Path(__file__).parent / "releases"
# Short links in the recorded answers must not depend on a test server's port.
ADDRESS = {"PLAINLINK_URL": "http://short.example"}


class Release:
    def __init__(self, folder):
        self.folder = folder

    def __str__(self):
        return self.folder.name

    def read(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def load_database(self, server):
        """Give a server that has no tables the release's database and secret key."""
        data = Path(server.environment["PLAINLINK_DATA_DIR"])
        shutil.copy(self.folder / "secret-key", data)
        if url := server.environment["DATABASE_URL"]:
            with psycopg.connect(url) as database:
                database.execute(self._unpack("postgresql.sql.gz"))
        else:
            (data / "plainlink.sqlite3").write_bytes(self._unpack("plainlink.sqlite3.gz"))

    def _unpack(self, name):
        return gzip.decompress((self.folder / name).read_bytes())


RELEASES = [Release(folder) for folder in sorted(FOLDER.glob("[0-9]*"))]
