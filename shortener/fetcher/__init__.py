"""The only code that connects to an address that someone else chose.

See docs/programmers/fetcher.md.
"""

from .downloading import DownloadFailed, download
from .limits import Limits
from .reach import Reach
from .results import Download, Hop, Outcome, Trace, explain
from .tracing import trace

__all__ = [
    "Download",
    "DownloadFailed",
    "Hop",
    "Limits",
    "Outcome",
    "Reach",
    "Trace",
    "download",
    "explain",
    "trace",
]
