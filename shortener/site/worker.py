"""The gunicorn worker: uvicorn, with a bound on request heads and no record of visitors."""

import os
import signal

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn_worker import UvicornWorker

MAX_UNFINISHED_HEAD_BYTES = 256 * 1024


class BoundedProtocol(HttpToolsProtocol):
    """httptools would buffer a header that never ends."""

    head_bytes = 0

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.scope is None or "method" in self.scope:
            self.head_bytes = 0
            return
        self.head_bytes += len(data)
        if self.head_bytes > MAX_UNFINISHED_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS = {
        "loop": "uvloop",
        "http": BoundedProtocol,
        "ws": "none",
        "lifespan": "off",
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
        "timeout_graceful_shutdown": 15,
    }

    async def callback_notify(self) -> None:
        await super().callback_notify()
        if os.getppid() != self.ppid:
            # The master was killed, and an orphan would keep the port from its successor.
            signal.raise_signal(signal.SIGTERM)
