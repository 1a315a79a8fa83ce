"""SQLite's files hold password hashes and sessions, so only their owner may read them."""

import os
import sqlite3
from contextlib import closing

import pytest
from django.db.utils import ConnectionHandler

from shortener.database import configuration


@pytest.fixture
def modes_when_open(django_db_blocker, tmp_path):
    def modes():
        config = configuration.from_url(f"sqlite:///{tmp_path}/links.sqlite3")
        database = ConnectionHandler({"default": config, "trial": config})["trial"]
        with django_db_blocker.unblock(), closing(database), database.cursor() as cursor:
            cursor.execute("CREATE TABLE written (id int)")
            return [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()]

    umask = os.umask(0o022)
    yield modes
    os.umask(umask)


def test_new_files_are_private(modes_when_open):
    assert modes_when_open() == [0o600] * 3


def test_existing_files_become_private(modes_when_open, tmp_path):
    with closing(sqlite3.connect(tmp_path / "links.sqlite3")) as older_node:
        older_node.executescript("PRAGMA journal_mode=WAL; CREATE TABLE earlier (id int)")
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o644] * 3
        assert modes_when_open() == [0o600] * 3
