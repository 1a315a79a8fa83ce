"""Remembers the rows that an import has seen so far, in order to find duplicates.

They are kept in a temporary SQLite file, so that memory use does not grow with the import.
"""

import sqlite3
from typing import NamedTuple


class SeenRow(NamedTuple):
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

    def find_or_add(self, key: str, row: SeenRow) -> SeenRow | None:
        """Return the row already stored under `key`. If there is none, store this one."""
        insert = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)"
        return None if self._scratch.execute(insert, (key, *row)).rowcount else self.find(key)

    def find(self, key: str) -> SeenRow | None:
        select = "SELECT place, domain, fingerprint FROM seen WHERE key = ?"
        found = self._scratch.execute(select, (key,)).fetchone()
        return SeenRow(*found) if found else None

    def count(self, key: str) -> int:
        """How often `key` has been counted, this time included."""
        upsert = (
            "INSERT INTO tally VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 "
            "RETURNING times"
        )
        return int(self._scratch.execute(upsert, (key,)).fetchone()[0])

    def close(self) -> None:
        self._scratch.close()
