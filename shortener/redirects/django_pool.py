"""Resets Django's pool of database connections when the fast lane notices an outage."""

import asyncio
import threading
from typing import Any, Self
from weakref import WeakSet

import psycopg
from django.db import connection

from shortener.core.library_internals import require_internals
from shortener.redirects.connections import shut_down_socket

_connections: WeakSet[psycopg.Connection[Any]] = WeakSet()
_lock = threading.Lock()


class _KnownConnection(psycopg.Connection[Any]):
    @classmethod
    def connect(cls, *args: Any, **options: Any) -> Self:
        made = super().connect(*args, **options)
        with _lock:
            _connections.add(made)
        return made


def watch_connections() -> None:
    """Remember each connection that the pool opens, so that `sever_connections` can find it."""
    if pool_options := connection.settings_dict["OPTIONS"].get("pool"):
        # `replace_pool` needs this. Find out when the worker starts, not during an outage.
        require_internals("Django", connection, "_connection_pools")
        pool_options["connection_class"] = _KnownConnection


def sever_connections(after_seconds: float = 0) -> None:
    """Cut the pool's connections, so that requests waiting on a hung database get a 503."""
    with _lock:
        for known in _connections:
            asyncio.get_running_loop().call_later(after_seconds, shut_down_socket, known)
        _connections.clear()


def replace_pool() -> None:
    """Make Django open a new pool. After an outage the old one may wait minutes to reconnect."""
    if not connection.settings_dict["OPTIONS"].get("pool"):
        return
    # Django's public `close_pool` would keep handing out the closed pool while it waits for the
    # pool's threads to end. So take the pool away first, and close it afterwards.
    if pool := connection._connection_pools.pop(connection.alias, None):  # type: ignore[attr-defined]
        threading.Thread(target=pool.close, daemon=True).start()
