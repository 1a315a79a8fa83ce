"""How fast redirects, previews and creation are, beside a plain Django view."""

import argparse
import json
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from tests.benchmarks.redirects import links, servers
from tests.benchmarks.redirects.load import CONNECTIONS, Load
from tests.benchmarks.redirects.scenarios import Scenarios, Size
from tests.support import postgres
from tests.support.many_links import execute
from tests.support.webserver import WebServer

FULL = Size(links=1_000_000, fewer_links=100_000, seconds=3, warm_seconds=15, repeats=3)
QUICK = Size(links=100_000, fewer_links=25_000, seconds=2, warm_seconds=8, repeats=1)


def progress(text):
    print(text, file=sys.stderr, flush=True)


def benchmark(size, names):
    started, load_before = time.monotonic(), os.getloadavg()[0]
    with ExitStack() as stack:
        start = stack.enter_context
        folder = Path(start(tempfile.TemporaryDirectory(prefix="plainlink-benchmark-")))
        cluster = start(postgres.Cluster())

        def new_plainlink(count):
            progress(f"Storing {count:,} links")
            url = cluster.create_database(f"links_{count}")
            server = servers.Plainlink(folder, DATABASE_URL=url)
            links.seed(server, count)
            return start(server)

        scenarios = Scenarios(size, Load(cluster), start(WebServer()), start, new_plainlink)
        load, targets = scenarios.load, []
        for name in names:
            progress(f"Measuring: {name}")
            targets.extend(scenarios.run(name))
        [(version,)] = execute(scenarios.plainlink, "SHOW server_version")
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "machine": {
            "processor": processor[1] if processor else platform.machine(),
            "cores": len(os.sched_getaffinity(0)),
            "load_before": load_before,
            "python": platform.python_version(),
            "postgresql": version.split()[0],
        },
        "method": asdict(size) | {"workers": servers.WORKERS, "connections": CONNECTIONS},
        "targets": [asdict(target) for target in targets],
        "figures": [
            {"work": work, "server": name, "rates": [run.rate for run in runs]}
            | asdict(scenarios.typical(work, name))
            for (work, name), runs in scenarios.runs.items()
        ],
        "checks": {
            "sampled_answers": load.sampled,
            "redirects_served": load.served,
            "clicks_stored": load.stored,
            "faults": load.faults,
        },
        "minutes": (time.monotonic() - started) / 60,
    }


def markdown(report):
    lines = ["| Work | Target | Measured | Met |", "|---|---|---|---|"]
    for row in report["targets"]:
        met = {True: "yes", False: "**no**", None: "–"}[row["met"]]
        lines.append("| {work} | {target} | {measured} | ".format(**row) + f"{met} |")
    lines += [
        "",
        "| Work | Server | Answers/s | Range | p99, ms | Server CPU, µs | Database CPU, µs |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for row in report["figures"]:
        lines.append(
            "| {work} | {server} | {rate:,.0f} | {low:,.0f}–{high:,.0f} | {p99_ms:.1f} "
            "| {server_cpu_us:,.0f} | {database_cpu_us:,.0f} |".format(
                **row, low=min(row["rates"]), high=max(row["rates"])
            )
        )
    faults = report["checks"]["faults"]
    summary = (
        "{processor}, {cores} cores, load {load_before:.1f} before the start; Python {python}, "
        "PostgreSQL {postgresql}. Medians of {repeats} × {seconds} s, with {workers} workers and "
        "{connections} connections. {sampled_answers:,} answers were sampled; "
        "{redirects_served:,} redirects were read and {clicks_stored:,} clicks stored. "
    ).format(**report["machine"], **report["method"], **report["checks"])
    lines += ["", f"{summary}Failed checks: {len(faults)}.", *(f"- {fault}" for fault in faults)]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(prog="deploy/benchmark", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="Fewer links and one short repeat.")
    parser.add_argument("--json", action="store_true", help="Print JSON instead of Markdown.")
    choices = ", ".join(Scenarios.NAMES)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=f"Of {choices}.")
    options = parser.parse_args()
    if unknown := set(options.names) - set(Scenarios.NAMES):
        parser.error(f"there is no scenario {min(unknown)}; choose from {choices}")
    names = [name for name in Scenarios.NAMES if name in (options.names or Scenarios.NAMES)]
    needs = {
        "Linux": sys.platform == "linux",
        "wrk": shutil.which("wrk"),
        "nginx": servers.NGINX,
        "PostgreSQL's server programs": postgres.programs(),
    }
    if missing := [name for name, found in needs.items() if not found]:
        sys.exit(f"The benchmark needs {' and '.join(missing)}.")
    report = benchmark(QUICK if options.quick else FULL, names)
    progress(f"Done in {report['minutes']:.1f} minutes\n")
    print(json.dumps(report, indent=2) if options.json else markdown(report))
    # A missed target is a result; a wrong answer or a lost click is a failure.
    sys.exit(bool(report["checks"]["faults"]))


if __name__ == "__main__":
    main()
