"""The product's settings, cut off from the developer's own data and from the network."""

import atexit
import os
from contextlib import ExitStack

from tests.support.leftovers import temporary_folder

for name in [name for name in os.environ if name.startswith("PLAINLINK_")]:
    del os.environ[name]
_until_exit = ExitStack()
atexit.register(_until_exit.close)
_data = str(_until_exit.enter_context(temporary_folder("plainlink-test-")))
os.environ.update(
    PLAINLINK_DATA_DIR=_data,
    PLAINLINK_URL="http://short.example",
    PLAINLINK_FETCH="off",
    PLAINLINK_RATE_LIMIT="off",
)

from tests.support.server_settings import *  # noqa: E402, F403
from tests.support.server_settings import DATABASES  # noqa: E402

# Each test's client would otherwise list all static files before its first request.
WHITENOISE_AUTOREFRESH = True

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and servers can share it.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data}/test.sqlite3"}
