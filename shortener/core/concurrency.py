"""Waiting for something slow without taking what other requests need.

A worker has a few database connections and a bounded number of threads. A request that hashes a
password, fetches a page or queues behind a bulk change must give its connection back, and only so
many may do each of these at once.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal

MAX_WAITING = 32
TIMEOUT_SECONDS = 45

# While a worker answers a request, this function lets the next one in its queue start.
start_next_request = ContextVar[Callable[[], object]]("start_next_request", default=lambda: None)


def release_connection() -> None:
    """Call before something slow. The next query takes a new connection from the pool."""
    _close_connection()
    start_next_request.get()()


def _close_connection() -> None:
    if not connection.in_atomic_block:
        connection.close()


def busy() -> Refusal:
    message = _("The service is very busy just now. Try again in a moment.")
    return Refusal("unavailable", message, status=503, retry_after=2)


class Semaphore:
    """Lets `at_once` threads of this process do one kind of work, while `waiting` more queue."""

    def __init__(self, at_once: int, waiting: int = MAX_WAITING) -> None:
        self._working = threading.BoundedSemaphore(at_once)
        self._waiting = threading.BoundedSemaphore(waiting)

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Raises the refusal `unavailable` if the queue is full or does not move."""
        if not (self._working.acquire(blocking=False) or self._wait()):
            raise busy()
        try:
            yield
        finally:
            self._working.release()

    def _wait(self) -> bool:
        if not self._waiting.acquire(blocking=False):
            return False
        try:
            # We do not start the next request: in a stream of writes, that would move them all from
            # the worker's long queue into this short one.
            _close_connection()
            return self._working.acquire(timeout=TIMEOUT_SECONDS)
        finally:
            self._waiting.release()
