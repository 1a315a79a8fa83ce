"""Break a whole installation on loopback, under load, and check that nothing is lost."""

import argparse
import os
import signal
import sys
import time

from tests.drills import promises
from tests.drills.faults import FAULTS
from tests.drills.installation import Installation
from tests.drills.load import Ledger, Load
from tests.drills.processes import system_program
from tests.support import postgres
from tests.support.waiting import eventually

COLUMNS = ["Fault", "Links", "Refused", "Visits", "Failed", "Slowest", "Lost", "Bound", "Recovery"]
SETTLE_SECONDS = 15
FIRST_LINKS = 10


def main():
    options = read_arguments()
    # Stop every server and unmount on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with Installation(small_disks="fill-disk" in options.faults) as site:
        ledger = Ledger()
        while len(ledger.slugs) < FIRST_LINKS:
            assert Load(site.front, ledger).create(), "The installation makes no links."
        print_row(*COLUMNS)
        complaints = []
        try:
            for name in options.faults:
                found = drill(site, ledger, name, seconds=2 if options.quick else 10)
                complaints += [f"{name}: {complaint}" for complaint in found]
        except BaseException:
            print_logs(site)
            raise
        if complaints:
            print_logs(site)
            sys.exit("\n".join(["Broken promises:", *complaints]))
    print(f"Every promise held, for {len(ledger.slugs):,} links.")


def read_arguments():
    parser = argparse.ArgumentParser("deploy/drill", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 s for each phase, not 10 s.")
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"Of {', '.join(FAULTS)}.")
    options = parser.parse_args()
    if unknown := set(options.faults) - set(FAULTS):
        parser.error(f"there is no fault {min(unknown)}; choose from {', '.join(FAULTS)}")
    options.faults = [name for name in FAULTS if name in (options.faults or FAULTS)]
    if not (postgres.programs() and system_program("nginx") and system_program("pgbouncer")):
        parser.error("install PostgreSQL, PgBouncer and nginx first")
    if "fill-disk" in options.faults and os.geteuid() != 0:
        parser.error("fill-disk mounts a tmpfs: run as root, or name the other faults")
    return options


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
        name,
        made,
        refused,
        visits,
        failed,
        f"{slowest:.1f} s",
        clicks.lost,
        clicks.may_lose,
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


def print_row(name, *figures):
    print(f"{name:<17}" + "".join(f"{figure:>10}" for figure in figures), flush=True)


def print_logs(site):
    for log in (*(node.log for node in site.nodes), site.primary.folder / "log"):
        print(
            f"\nThe end of {log}:", *log.read_text().splitlines()[-40:], sep="\n", file=sys.stderr
        )


if __name__ == "__main__":
    main()
