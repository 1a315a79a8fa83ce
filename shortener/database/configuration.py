"""From `DATABASE_URL` to Django's settings for a database."""

import getpass
import os
import re
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
import psycopg
from psycopg.conninfo import conninfo_to_dict

# Left to itself, the pool doubles its pause after each failed attempt to connect, up to minutes.
# With a short `reconnect_timeout` it gives up instead, and the next request tries again at once.
POOL = {"min_size": 1, "max_size": 8, "timeout": 2, "reconnect_timeout": 1}


def from_url(text: str) -> dict[str, Any]:
    if text.startswith("sqlite:"):
        return sqlite(environ.Env.db_url_config(text)["NAME"])
    given = _libpq_parameters(text)
    options: dict[str, Any] = {"connect_timeout": 2, "tcp_user_timeout": 5000}
    if "," in given.get("host", "") + given.get("hostaddr", ""):
        # Otherwise the first host that answers wins, even a standby.
        options["target_session_attrs"] = "read-write"
    config = {key: given.pop(key.lower(), "") for key in ("USER", "PASSWORD", "HOST", "PORT")}
    name = given.pop("dbname", "")
    if not name and "service" not in given:
        # Django insists on a name, so this repeats libpq's default.
        user = config["USER"] or os.environ.get("PGUSER") or getpass.getuser()
        name = os.environ.get("PGDATABASE") or user
    return config | {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": name,
        "OPTIONS": options | given | {"pool": dict(POOL)},
        "CONN_HEALTH_CHECKS": True,
        # A named cursor does not survive PgBouncer's transaction mode.
        "DISABLE_SERVER_SIDE_CURSORS": True,
    }


def _libpq_parameters(text: str) -> dict[str, Any]:
    if not re.match(r"postgres(ql)?://|\w+\s*=", text):
        raise ValueError("it must start with postgresql:// or sqlite://.")
    try:
        return conninfo_to_dict(text)
    except psycopg.ProgrammingError as error:
        reason = str(error).strip()
        if not reason.startswith(("invalid URI query parameter", "invalid connection option")):
            # What libpq quotes here may be the password.
            reason = re.sub(r'"[^"]{2}.*"', "…", reason)
        raise ValueError(f"{reason}.") from None


class PrivateSqlite(sqlite3.Connection):
    """A connection to a database whose files only their owner can read."""

    def __init__(self, database: Path | str, *args: Any, **options: Any) -> None:
        # If there is no such folder, SQLite says so. If the file is another user's, it stays as is.
        with suppress(OSError):
            if not str(database).startswith((":memory:", "file:")):
                _make_private(Path(database).resolve())
        super().__init__(database, *args, **options)


def _make_private(database: Path) -> None:
    # SQLite would create the file for everyone to read. New -wal and -shm files copy its mode.
    with suppress(FileExistsError):
        database.touch(0o600, exist_ok=False)
    for path in (database, Path(f"{database}-wal"), Path(f"{database}-shm")):
        if path.exists() and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def sqlite(path: Path | str) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {
            # Take the write lock at the start. If a transaction reads first and then finds the lock
            # taken, SQLite fails at once instead of waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "factory": PrivateSqlite,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
