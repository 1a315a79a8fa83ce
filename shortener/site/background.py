"""The background process, which repeats every package's jobs, each in a thread of its own.

A thread that waits on a frozen connection cannot be stopped, so the whole process ends when a job
stalls, and the master starts a new one.
"""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from shortener.core.background_job import Job
from shortener.site.metric_files import MetricFile

STOP_SECONDS = 3
TICK_SECONDS = 0.25

logger = logging.getLogger("shortener.background")


def ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def all_jobs() -> list[Job]:
    packages = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/jobs.py"))
    return [job for name in packages for job in import_module(f"shortener.{name}.jobs").JOBS]


class JobThread(threading.Thread):
    def __init__(self, job: Job, stopping: threading.Event) -> None:
        super().__init__(name=job.run.__name__, daemon=True)
        self.job, self.stopping = job, stopping
        self.stalls_at = math.inf

    def run(self) -> None:
        while not self.stopping.is_set():
            self._note_progress()
            self._run_once()
            self.stalls_at = math.inf
            self.stopping.wait(self.job.pause_seconds)

    def _run_once(self) -> None:
        try:
            with connection.execute_wrapper(self._watch_query):
                self.job.run()
        except (OperationalError, InterfaceError) as error:
            logger.warning("%s waits for the database: %s", self.name, error)
        except Exception:
            logger.exception("%s failed", self.name)
        finally:
            self._release_connection()

    def _release_connection(self) -> None:
        connection.close()

    def _watch_query(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        result = execute(*arguments)
        self._note_progress()
        return result

    def _note_progress(self) -> None:
        self.stalls_at = time.monotonic() + self.job.timeout_seconds


class DatabaseWatch(JobThread):
    """Other jobs may be silent for minutes, so this is the one that notices frozen connections."""

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__(Job(ask_database, 0.5, timeout_seconds=10), stopping)

    def _release_connection(self) -> None:
        # Keep a working connection. If we took one from the pool each time, the other jobs could
        # take all the frozen ones first, and we would get a new one and notice nothing.
        if connection.errors_occurred:
            connection.close()


def main() -> None:
    # The master of `serve` sees from this file that we are alive. Other supervisors pass none.
    heartbeat = os.environ.get("HEARTBEAT_FD")
    parent = os.getppid()
    # Lower our priority, so that the workers that serve visitors come first on a busy machine.
    os.nice(5)
    django.setup()
    # This imports models, which needs Django to be set up.
    from shortener.site.secret_key.start_up import exit_on_wrong_key

    exit_on_wrong_key()
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    threads = [DatabaseWatch(stopping), *(JobThread(job, stopping) for job in all_jobs())]
    for thread in threads:
        thread.start()
    metrics = MetricFile() if settings.PLAINLINK_METRICS_TOKEN else None
    while not stopping.is_set() and os.getppid() == parent and not _has_stalled(threads):
        if heartbeat:
            os.utime(int(heartbeat))
        if metrics:
            metrics.write({"background_starts_total": 1, "background_running": 1})
        time.sleep(TICK_SECONDS)
    if metrics:
        metrics.write({"background_starts_total": 1})
    stopping.set()
    deadline = time.monotonic() + STOP_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    if any(thread.is_alive() for thread in threads):
        # A normal exit would wait for the helper threads of a job that is stuck.
        os._exit(1)


def _has_stalled(threads: list[JobThread]) -> bool:
    stalled = [thread.name for thread in threads if time.monotonic() > thread.stalls_at]
    if stalled:
        logger.error("%s has stalled, so the background process restarts.", stalled[0])
    return bool(stalled)


if __name__ == "__main__":
    main()
