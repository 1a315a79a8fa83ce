"""Resets Django's pool of database connections when the fast lane notices an outage."""

import asyncio
import threading
from typing import Any, Self
from weakref import WeakSet

import psycopg
from django.db import connection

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
        pool_options["connection_class"] = _KnownConnection


def sever_connections(after_seconds: float = 0) -> None:
    """Cut the pool's connections, so that requests waiting on a hung database get a 503."""
    with _lock:
        for known in _connections:
            asyncio.get_running_loop().call_later(after_seconds, shut_down_socket, known)
        _connections.clear()


def renew_connections() -> None:
    """After an outage, replace them all at once instead of letting requests find the dead ones."""
    if pool := getattr(connection, "pool", None):
        pool.drain()
