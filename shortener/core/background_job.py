"""Work for the background process. Each package lists its own as `JOBS` in its `jobs.py`.

Every node runs every job, so a job claims what it works on by lease or is harmless to repeat.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    run: Callable[[], object]
    pause_seconds: float
