"""gunicorn's master process, which also keeps the background process alive.

It never imports Django, so a reload (SIGHUP) gives the workers new code.
"""

import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.util import import_app
from gunicorn.workers.workertmp import WorkerTmp

from shortener.core.library_internals import require_internals

APPLICATION = "shortener.site.asgi:application"
GUNICORN_SETTINGS = {
    "worker_class": "shortener.site.worker.Worker",
    "proc_name": "plainlink",
    # Longer than nginx keeps an idle connection, so that nginx is the one to close it.
    "keepalive": 75,
    "graceful_timeout": 20,
    # The control socket has one path per user, so two servers on a machine would clash over it.
    "control_socket_disable": True,
}
RESTART_PAUSE_SECONDS = 2
HANDOVER_SECONDS = 20

require_internals("gunicorn", Arbiter, "manage_workers", "reload", "stop", "WORKERS")
require_internals("gunicorn", WorkerTmp, "last_update")


class Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, application: str, **options: Any) -> None:
        self.application = application
        self.options = GUNICORN_SETTINGS | options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return import_app(self.application)


class Master(Arbiter):  # type: ignore[misc]
    background: subprocess.Popen[bytes] | None = None
    next_start = 0.0
    is_reloading = False

    def manage_workers(self) -> None:
        if self.is_reloading:
            self.await_successors()
        super().manage_workers()
        stopped = self.background is None or self.background.poll() is not None
        if stopped and time.monotonic() >= self.next_start:
            self.next_start = time.monotonic() + RESTART_PAUSE_SECONDS
            self.background = subprocess.Popen([sys.executable, "-m", "shortener.site.background"])

    def await_successors(self) -> None:
        """Wait until the new workers are ready: on a reload gunicorn stops the old ones at once."""
        newest = sorted(self.WORKERS.values(), key=lambda worker: worker.age)[-self.num_workers :]
        deadline = time.monotonic() + HANDOVER_SECONDS
        # Once a worker accepts connections, it sets its heartbeat file's time from the monotonic
        # clock. Until then the file has its creation time, a Unix timestamp, which is far larger.
        while time.monotonic() < deadline and not all(
            worker.tmp.last_update() <= time.monotonic() for worker in newest
        ):
            time.sleep(0.1)

    def reload(self) -> None:
        if self.background:
            self.background.terminate()
        self.is_reloading = True
        super().reload()
        self.is_reloading = False

    def stop(self, graceful: bool = True) -> None:
        if self.background:
            self.background.terminate()
        super().stop(graceful)
        if self.background:
            with suppress(subprocess.TimeoutExpired):
                self.background.wait(5)
            self.background.kill()


if __name__ == "__main__":
    Master(Gunicorn(APPLICATION, bind=sys.argv[1], workers=int(sys.argv[2]))).run()
