"""Each fault does its harm, and then what an operator or a supervisor would do about it.

One that kills a process of ours returns the moment at which it did.
"""

import errno
import os
import signal
import time
from contextlib import suppress

import psycopg

from tests.drills.installation import is_running
from tests.drills.processes import workers_of
from tests.support.waiting import eventually


def kill_worker(site, load, outage_seconds):
    node = site.nodes[0]
    before = workers_of(node)
    os.kill(before[0], signal.SIGKILL)
    killed_at = time.monotonic()
    eventually(lambda: set(workers_of(node)) - set(before))
    return killed_at


def kill_node(site, load, outage_seconds):
    node = site.nodes[1]
    killed_at = time.monotonic()
    node.kill()
    time.sleep(outage_seconds)
    node.start()
    return killed_at


def reload(site, load, outage_seconds):
    old = {pid for node in site.nodes for pid in workers_of(node)}
    for process in (site.front.process, *(node.process for node in site.nodes)):
        process.send_signal(signal.SIGHUP)
    eventually(lambda: not any(old.intersection(workers_of(node)) for node in site.nodes), 60)


def restart_postgres(site, load, outage_seconds):
    site.primary.stop("fast")
    time.sleep(outage_seconds)
    site.primary.start()


def fail_over(site, load, outage_seconds):
    site.primary.stop("immediate")
    time.sleep(outage_seconds)
    site.standby.run("pg_ctl", "promote", "-w")
    site.primary = site.standby
    site.bouncer.point_at(site.primary)


def fill_disk(site, load, outage_seconds):
    ballast = site.primary.data / "ballast"
    assert site.primary.data.is_mount(), "Only the drill's own small disk may be filled."
    seen = len(load.creation_statuses)

    def is_refusing():
        # Again and again, because PostgreSQL frees space of its own.
        try:
            with ballast.open("ab", buffering=0) as file:
                while file.write(bytes(2**20)):
                    pass
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        return set(load.creation_statuses[seen:]) - {201}

    eventually(is_refusing, 90)
    time.sleep(outage_seconds)
    ballast.unlink()

    def is_back():
        # A server that cannot write its log stops, at once or when its recovery fails too.
        if not is_running(site.primary):
            site.primary.start()
        with suppress(psycopg.OperationalError):
            return site.query("SELECT 1")

    eventually(is_back)


FAULTS = {
    fault.__name__.replace("_", "-"): fault
    for fault in (kill_worker, kill_node, reload, restart_postgres, fail_over, fill_disk)
}
