"""What gunicorn's master loads before it forks the workers.

A reload keeps the master's modules, so this one must import no other part of Plainlink.
"""

import mmap
from collections.abc import Callable

# An application may put a `Shortcut` under this key in the ASGI lifespan state. The worker then
# tries it first, which saves the cost of an ASGI call.
SHORTCUT = "shortcut"
# A shortcut takes the path, query and headers of a GET. It returns a response's head (the status
# line and headers) and its body, or None if the request must go to the application.
Shortcut = Callable[[str, bytes, dict[bytes, bytes]], tuple[bytes, bytes] | None]

# One byte that all workers share, so that a node reports an untrusted proxy only once.
proxy_reported = mmap.mmap(-1, 1)
