"""The background process, which repeats every package's jobs, each in a thread of its own."""

import logging
import os
import signal
import threading
import time
from importlib import import_module
from pathlib import Path

import django
from django.db import InterfaceError, OperationalError, connection

from shortener.core.background_job import Job

STOP_SECONDS = 3

logger = logging.getLogger("shortener.background")


def all_jobs() -> list[Job]:
    subjects = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/jobs.py"))
    return [job for subject in subjects for job in import_module(f"shortener.{subject}.jobs").JOBS]


def run_once(job: Job) -> None:
    try:
        job.run()
    except (OperationalError, InterfaceError) as error:
        logger.warning("%s waits for the database: %s", job.run.__name__, error)
    except Exception:
        logger.exception("%s failed", job.run.__name__)
    finally:
        connection.close()


def repeat(job: Job, stopping: threading.Event) -> None:
    while not stopping.is_set():
        run_once(job)
        stopping.wait(job.pause_seconds)


def main() -> None:
    parent = os.getppid()
    # Lower our priority, so that the workers that serve visitors come first on a busy machine.
    os.nice(5)
    django.setup()
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    jobs = all_jobs()
    threads = [threading.Thread(target=repeat, args=(job, stopping), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    while not stopping.is_set() and os.getppid() == parent:
        time.sleep(0.2)
    stopping.set()
    deadline = time.monotonic() + STOP_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))


if __name__ == "__main__":
    main()
