"""Break and overload Plainlink on loopback, and check that it keeps its promises."""

import argparse
import os
import resource
import signal
import sys
import time
from contextlib import contextmanager

from tests.drills import promises
from tests.drills.faults import FAULTS
from tests.drills.installation import Installation
from tests.drills.load import Ledger, Load
from tests.drills.overload import OVERLOADS
from tests.drills.overload.measuring import FULL, QUICK
from tests.drills.overload.node import running_node
from tests.drills.processes import system_program
from tests.support import postgres
from tests.support.waiting import eventually

FAULT_HEADING = (
    "| Fault | Links made | Creations refused | Visits | Visits failed | Slowest visit "
    "| Clicks lost (bound) | Creating again, after the repair |\n|---|" + "---:|" * 7
)
OVERLOAD_HEADING = "| Overload | Promise | Measured | Held |\n|---|---|---|---|"
SETTLE_SECONDS = 15
FIRST_LINKS = 10


def main():
    options = read_arguments()
    # Stop every server and unmount on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    complaints = []
    if options.faults:
        complaints += run_faults(options.faults, seconds=2 if options.quick else 10)
    if options.overloads:
        complaints += run_overloads(options.overloads, QUICK if options.quick else FULL)
    if complaints:
        sys.exit("\n".join(["Broken promises:", *complaints]))
    print("Every promise held.")


def read_arguments():
    known = [*FAULTS, *OVERLOADS]
    groups = {"faults": FAULTS, "overloads": OVERLOADS}
    choices = ", ".join([*groups, *known])
    parser = argparse.ArgumentParser("deploy/drill", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="Shorter outages, smaller loads and looser bounds."
    )
    parser.add_argument("names", nargs="*", metavar="DRILL", help=f"Of {choices}.")
    options = parser.parse_args()
    chosen = {each for name in options.names or known for each in groups.get(name, [name])}
    if unknown := chosen - set(known):
        parser.error(f"there is no drill {min(unknown)}; choose from {choices}")
    options.faults = [name for name in FAULTS if name in chosen]
    options.overloads = [name for name in OVERLOADS if name in chosen]
    if not postgres.programs():
        parser.error("install PostgreSQL first")
    if options.faults and not (system_program("nginx") and system_program("pgbouncer")):
        parser.error("install PgBouncer and nginx first")
    if "fill-disk" in options.faults and os.geteuid() != 0:
        parser.error("fill-disk mounts a tmpfs: run as root, or name the other drills")
    return options


def run_faults(names, seconds):
    with Installation(small_disks="fill-disk" in names) as site:
        ledger = Ledger()
        while len(ledger.slugs) < FIRST_LINKS:
            assert Load(site.front, ledger).create(), "The installation makes no links."
        print(FAULT_HEADING)
        with collecting(lambda: [*site.nodes, site.primary]) as complaints:
            for name in names:
                complaints += [f"{name}: {text}" for text in drill(site, ledger, name, seconds)]
    return complaints


def run_overloads(names, size):
    # A crowd needs more open files than the usual soft limit allows.
    _soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    with running_node(size) as node:
        print(OVERLOAD_HEADING)
        with collecting(lambda: [node, node.cluster]) as complaints:
            for name in names:
                for promise in OVERLOADS[name](node, size):
                    held = "yes" if promise.held else "**no**"
                    print_row(f"`{name}`", promise.text, promise.measured, held)
                    if not promise.held:
                        complaints.append(f"{name}: {promise.text}: {promise.measured}")
    return complaints


@contextmanager
def collecting(servers):
    """Yields a list for complaints. After a complaint or a crash, the servers' logs are printed."""
    complaints, has_crashed = [], True
    try:
        yield complaints
        has_crashed = False
    finally:
        print(flush=True)
        if complaints or has_crashed:
            for server in servers():
                print_log(getattr(server, "log", server.folder / "log"))


def drill(site, ledger, name, seconds):
    load = Load(site.front, ledger)
    clicks_before = promises.stored_clicks(site.query)
    with load.running():
        time.sleep(seconds / 2)
        busy_link = ledger.slugs[len(ledger.blocked_at)]
        site.nodes[0].manage("block", busy_link)
        ledger.blocked_at[busy_link] = time.monotonic()
        time.sleep(seconds / 2)
        killed_at = FAULTS[name](site, load, seconds)
        repaired_at = time.monotonic()
        for node in site.nodes:
            eventually(lambda node=node: load.create(node), 60)
        back_after = time.monotonic() - repaired_at
        time.sleep(seconds)
    visits = len(load.visits)
    failed = sum(visit.status not in (302, 410) for visit in load.visits)
    slowest = max(visit.ended - visit.began for visit in load.visits)
    made = load.creation_statuses.count(201)

    for node in site.nodes:
        for slug in ledger.slugs:
            load.visit(slug, node)
    down = sum(visit.status not in (302, 404, 410) for visit in load.visits[visits:])
    clicks = settled_clicks(site, load, clicks_before, killed_at)
    refused = len(load.creation_statuses) - made
    print_row(
        f"`{name}`",
        made,
        refused,
        visits,
        failed,
        f"{slowest:.1f} s",
        f"{clicks.lost} ({clicks.may_lose})",
        f"{back_after:.1f} s",
    )
    return [
        *promises.missing_links(load, site.query),
        *promises.wrong_destinations(load),
        *promises.returned_blocks(load),
        *promises.crashes(load),
        *clicks.complaints(),
        *([f"{down} visits still failed after the repair"] if down else []),
    ]


def settled_clicks(site, load, before, killed_at):
    """Wait until the clicks in memory and in spool files have arrived."""
    deadline = time.monotonic() + SETTLE_SECONDS
    earlier = None
    while True:
        time.sleep(promises.UNSTORED_SECONDS)
        stored = promises.stored_clicks(site.query)
        clicks = promises.Clicks(load, stored - before, killed_at)
        if (stored == earlier and not clicks.complaints()) or time.monotonic() > deadline:
            return clicks
        earlier = stored


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_log(log):
    print(f"\nThe end of {log}:", *log.read_text().splitlines()[-40:], sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
