"""The fast lane's own database connections.

They run plain SQL without the ORM, keep no session state (so PgBouncer works), and give up on a
database that does not answer.
"""

import asyncio
import os
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

import psycopg
from django import db

Statement = tuple[str, Sequence[object]]
Row = tuple[Any, ...]

TICK_SECONDS = 0.1


class Unavailable(Exception):
    """The statements failed, or their outcome is unknown."""


class TimedOut(Unavailable):
    pass


class Refused(Unavailable):
    """The statements broke a constraint, and changed nothing."""


class Connection(Protocol):
    async def run(self, *statements: Statement) -> list[Row]:
        """Run the statements as one transaction, and return the rows of the last."""

    async def close(self) -> None: ...


def open_connection(timeout_seconds: float) -> Connection:
    if db.connection.vendor == "postgresql":
        return PostgresConnection(timeout_seconds)
    return SqliteConnection()


def run_through_django(*statements: Statement) -> list[Row]:
    """Like `Connection.run`, for synchronous code."""
    with db.connection.cursor() as cursor:
        if db.connection.vendor == "postgresql" or len(statements) == 1:
            cursor.execute(*_joined(statements))
        else:
            with db.transaction.atomic():
                for sql, values in statements:
                    cursor.execute(sql, list[Any](values))
        return list(cursor.fetchall()) if cursor.description else []


def shut_down_socket(connection: psycopg.BaseConnection[Any]) -> None:
    """Shut down a connection's socket, so that code waiting on it gets an error at once.

    Cancelling the query instead would need an answer from the server, which may be the one that
    hangs.
    """
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as end:
        end.shutdown(socket.SHUT_RDWR)


def _joined(statements: Sequence[Statement]) -> tuple[str, list[Any]]:
    # PostgreSQL runs statements that are sent together as one transaction. It commits without
    # waiting for us again, so a stalled worker never holds locks.
    text = ";".join(sql for sql, _values in statements)
    return text, [value for _sql, values in statements for value in values]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


class PostgresConnection:
    def __init__(self, timeout_seconds: float) -> None:
        self.ticks = round(timeout_seconds / TICK_SECONDS)
        self.ticks_left = 0
        # Without a lock timeout, a statement that we gave up on would go on waiting in the server.
        self.preamble = (f"SET LOCAL lock_timeout = {round(timeout_seconds * 2000)}", ())
        self.connection: psycopg.AsyncConnection[Row] | None = None

    async def run(self, *statements: Statement) -> list[Row]:
        self.ticks_left = self.ticks
        try:
            self.connection = self.connection or await self._connect()
            return await self._execute(self.connection, statements)
        except psycopg.IntegrityError as error:
            raise Refused(_first_line(error)) from None
        except (psycopg.Error, OSError) as error:
            await self.close()
            if not self.ticks_left:
                raise TimedOut("it does not answer") from None
            raise Unavailable(_first_line(error)) from None

    async def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            await connection.close()

    async def _connect(self) -> psycopg.AsyncConnection[Row]:
        options = db.connection.get_connection_params()
        options.update(autocommit=True, cursor_factory=psycopg.AsyncClientCursor)
        return await psycopg.AsyncConnection.connect(**options)

    async def _execute(
        self, connection: psycopg.AsyncConnection[Row], statements: Sequence[Statement]
    ) -> list[Row]:
        self._count_down(connection)
        try:
            cursor = await connection.execute(*_joined([self.preamble, *statements]))
        finally:
            self.timer.cancel()
        await cursor.set_result(-1)
        return await cursor.fetchall() if cursor.rownumber is not None else []

    def _count_down(self, connection: psycopg.AsyncConnection[Row]) -> None:
        # Count timer ticks, not elapsed time: if this process stalls, we must not blame the
        # database.
        self.ticks_left -= 1
        if self.ticks_left:
            loop = asyncio.get_running_loop()
            self.timer = loop.call_later(TICK_SECONDS, self._count_down, connection)
        else:
            shut_down_socket(connection)


class SqliteConnection:
    """Runs statements in a single thread of its own, and so on a single Django connection."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)

    async def run(self, *statements: Statement) -> list[Row]:
        return await asyncio.wrap_future(self.thread.submit(self._run, statements))

    async def close(self) -> None:
        self.thread.submit(db.connections.close_all)

    @staticmethod
    def _run(statements: Sequence[Statement]) -> list[Row]:
        try:
            rows = run_through_django(*statements)
        except db.IntegrityError as error:
            raise Refused(_first_line(error)) from None
        except db.Error as error:
            db.connection.close()
            raise Unavailable(_first_line(error)) from None
        return [
            tuple(cell.replace(tzinfo=UTC) if isinstance(cell, datetime) else cell for cell in row)
            for row in rows
        ]
