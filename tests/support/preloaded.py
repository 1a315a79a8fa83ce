"""Run what `serve` runs, but import Django once and fork: `python -m ... HOST:PORT WORKERS`.

`serve`, each worker and the background process otherwise import everything for themselves, which
is most of what a test with a server costs.
"""

import math
import os
import sys
from importlib import import_module

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from shortener.site import background
from shortener.site.server import APPLICATION, Gunicorn, Master


def main(bind, workers):
    django.setup()
    import_module(settings.ROOT_URLCONF)
    call_command("migrate", verbosity=0, interactive=False)
    # Neither connections nor the pool's threads survive a fork.
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    if os.fork() == 0:
        background.main()
    else:
        master = Master(Gunicorn(APPLICATION, bind=bind, workers=int(workers)))
        # The background process was forked above, so the time to start one never comes.
        master.background.next_start = math.inf
        master.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
