"""Work for the background process. Each package lists its own as `JOBS` in its `jobs.py`.

Every node runs every job. A job must therefore be harmless to repeat, or first reserve what it
works on for a limited time (a lease).
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    run: Callable[[], object]
    pause_seconds: float
