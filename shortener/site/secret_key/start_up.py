"""Ending a worker or the background process that has the wrong key."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Awaitable

from django.db import InterfaceError, OperationalError, connection

from shortener.site.secret_key.check import WrongKey
from shortener.web.gateway import Application, Receive, Scope, Send

WAIT_SECONDS = 3
RETRY_SECONDS = 0.5
# On this exit status gunicorn's master stops too, instead of starting another worker.
WORKER_BOOT_ERROR = 3

logger = logging.getLogger(__name__)


def exit_on_wrong_key() -> None:
    """If the database does not answer soon, return and keep trying.

    A worker that is replaced during an outage must still start, or the whole node would stop.
    """
    thread = threading.Thread(target=_connect_once, daemon=True)
    thread.start()
    thread.join(WAIT_SECONDS)


def checking_key_first(inner: Application) -> Application:
    async def run_lifespan(scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.to_thread(exit_on_wrong_key)
        await inner(scope, receive, send)

    def application(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        return (run_lifespan if scope["type"] == "lifespan" else inner)(scope, receive, send)

    return application


def _connect_once() -> None:
    while True:
        try:
            connection.ensure_connection()
        except WrongKey as error:
            logger.critical("Plainlink cannot start. %s", error)
            os._exit(WORKER_BOOT_ERROR)
        except (OperationalError, InterfaceError):
            time.sleep(RETRY_SECONDS)
        else:
            return connection.close()
