"""Work for the background process. Each package lists its own as `JOBS` in its `jobs.py`.

Every node runs every job. A job must therefore be harmless to repeat, or first reserve what it
works on for a limited time with `database.leases.lease`.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    run: Callable[[], object]
    pause_seconds: float
    # A run that finishes no query for this long has stalled, and the process is restarted.
    timeout_seconds: float = 900
