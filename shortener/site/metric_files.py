"""Each process of a server writes its figures to a file every second, and a scrape sums them.

We do not use prometheus-client's multiprocess mode. That takes a lock for every count, and its
memory-mapped files kill the process that writes to them on a full disk.
"""

import json
import os
import secrets
import shutil
import socket
import time
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from django.conf import settings

PUBLISH_SECONDS = 1
# A process whose file is older than this is taken to have ended, and is left out of the gauges.
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 24 * 3600
# For these, the server's figure is the largest among its processes rather than their sum.
NOT_SUMMED = ("cache_age_seconds", "background_running")


class MetricFile:
    def __init__(self) -> None:
        self.path = node_folder() / f"{secrets.token_hex(8)}.json"

    def write(self, samples: Mapping[str, float]) -> None:
        draft = self.path.with_suffix(".draft")
        # A full disk needs no log line: the file grows old, so the gauges fall.
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(samples))
            draft.replace(self.path)


def sum_of_processes(gauges: Container[str]) -> defaultdict[str, float]:
    """Add up the files. Processes that have ended stay in the counters, which never fall."""
    total: defaultdict[str, float] = defaultdict(float)
    for file in node_folder().glob("*.json"):
        is_running = time.time() - file.stat().st_mtime < SILENT_SECONDS
        # A power cut can leave an empty file.
        for key, value in json.loads(file.read_text() or "{}").items():
            if key in gauges and not is_running:
                continue
            total[key] = max(total[key], value) if key in NOT_SUMMED else total[key] + value
    return total


def node_folder() -> Path:
    """Servers may share a data folder, so each has a subfolder named by host and master process."""
    return Path(settings.PLAINLINK_DATA_DIR, "metrics", f"{socket.gethostname()}-{os.getppid()}")


def forget_stopped_nodes() -> None:
    for folder in node_folder().parent.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > FORGOTTEN_SECONDS:
                shutil.rmtree(folder)
