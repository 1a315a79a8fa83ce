"""Changing the schema while other nodes and commands may be trying the same."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection, transaction

from shortener.core.locks import Lock, hold


@contextmanager
def changing_schema() -> Iterator[None]:
    """One transaction under one lock: others wait, and an interrupted change leaves no trace.

    The lock belongs to the transaction, so it holds through PgBouncer's transaction mode too.
    """
    with _sqlite_turn(), connection.constraint_checks_disabled(), transaction.atomic():
        hold(Lock.MIGRATIONS)
        yield


def require_database() -> None:
    """Fail with the server's own reason, where the pool would only say that it waited."""
    if connection.vendor == "postgresql" and connection.connection is None:
        with connection.wrap_database_errors:
            connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]


def database_is_new() -> bool:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return True
    return not connection.introspection.table_names()


@contextmanager
def _sqlite_turn() -> Iterator[None]:
    """SQLite's own lock times out, and does not wait at all while a new file turns to WAL."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    # Not the file itself: closing it would drop the locks that SQLite holds on it.
    folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
