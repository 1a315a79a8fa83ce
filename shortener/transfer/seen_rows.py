"""What one import has seen so far in its file. A scratch file holds it, so memory stays flat."""

import sqlite3
from typing import NamedTuple


class Sighting(NamedTuple):
    place: str
    domain: str
    fingerprint: str


class SeenRows:
    def __init__(self) -> None:
        # An empty name gives a temporary database that vanishes with the connection.
        self._scratch = sqlite3.connect("")
        self._scratch.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -32000;
            CREATE TABLE seen (key PRIMARY KEY, place, domain, fingerprint) WITHOUT ROWID;
            CREATE TABLE tally (key PRIMARY KEY, times) WITHOUT ROWID;
            """
        )

    def earlier(self, key: str, sighting: Sighting) -> Sighting | None:
        """The first sighting under `key`. If there is none, this one becomes it."""
        insert = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)"
        return None if self._scratch.execute(insert, (key, *sighting)).rowcount else self.find(key)

    def find(self, key: str) -> Sighting | None:
        select = "SELECT place, domain, fingerprint FROM seen WHERE key = ?"
        found = self._scratch.execute(select, (key,)).fetchone()
        return Sighting(*found) if found else None

    def count(self, key: str) -> int:
        """How often `key` has been counted, this time included."""
        upsert = (
            "INSERT INTO tally VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 "
            "RETURNING times"
        )
        return int(self._scratch.execute(upsert, (key,)).fetchone()[0])

    def close(self) -> None:
        self._scratch.close()
