"""The product's settings, cut off from the developer's own data and from the network."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("PLAINLINK_")]:
    del os.environ[name]
_data = tempfile.mkdtemp(prefix="plainlink-test-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
os.environ.update(
    PLAINLINK_DATA_DIR=_data,
    PLAINLINK_URL="http://short.example",
    PLAINLINK_FETCH="off",
    PLAINLINK_RATE_LIMIT="off",
)

from shortener.site.settings import *  # noqa: E402, F403
from shortener.site.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and servers can share it.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data}/test.sqlite3"}
