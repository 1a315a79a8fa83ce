"""Time and peak memory of `importlinks` for 100,000 and for 1,000,000 rows.

Each size runs as its own process into an empty database. The exit status says whether the larger
stayed under 300 MB and took at most 12 times as long.
"""

import argparse
import csv
import json
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.postgres import Cluster, programs
from tests.support.server import ROOT, Server

MAX_MEGABYTES = 300
MAX_RATIO = 12


def write_links(path, rows):
    """As from YOURLS, but with unordered slugs, tags on every fifth link and 5,000 sites."""
    chance = random.Random(rows)
    start = datetime(2015, 1, 1, tzinfo=UTC)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["keyword", "url", "title", "timestamp", "ip", "clicks", "tags"])
        for n in range(rows):
            writer.writerow(
                [
                    f"{''.join(chance.choices(string.ascii_letters, k=3))}{n:x}",
                    f"https://www.site{chance.randrange(5000)}.org/articles/{n}?from=print",
                    f"Artikel {n}, über etwas",
                    f"{start + timedelta(minutes=n):%Y-%m-%d %H:%M:%S}",
                    "192.0.2.1",
                    chance.randrange(500),
                    "" if n % 5 else "print|news",
                ]
            )


def measure(rows, folder, cluster):
    folder.mkdir()
    write_links(folder / "links.csv", rows)
    instance = Server(folder, DATABASE_URL=cluster.create_database(folder.name) if cluster else "")
    instance.manage("migrate")
    command = [sys.executable, ROOT / "manage.py", "importlinks", folder / "links.csv"]
    started = time.perf_counter()
    with subprocess.Popen(command, env=instance.environment, stdout=subprocess.PIPE) as process:
        report = process.stdout.read().decode()
        _pid, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status or f"{rows:,} rows: {rows:,} added." not in report:
        sys.exit(f"The import of {rows:,} rows failed:\n{report[-2000:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "rows": rows,
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_megabytes": round(peak_bytes / 1e6),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="Use 5,000 and 50,000 rows.")
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    default = "postgresql" if programs() else "sqlite"
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default=default)
    options = parser.parse_args()

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = stack.enter_context(Cluster()) if options.database == "postgresql" else None
        sizes = (5_000, 50_000) if options.quick else (100_000, 1_000_000)
        small, large = (measure(rows, scratch / f"rows{rows}", cluster) for rows in sizes)

    ratio = round(large["seconds"] / small["seconds"], 2)
    met = ratio <= MAX_RATIO and large["peak_megabytes"] < MAX_MEGABYTES
    if options.json:
        runs = [small, large]
        print(json.dumps({"database": options.database, "runs": runs, "ratio": ratio, "met": met}))
    else:
        for run in (small, large):
            line = "{rows:>9,} rows: {seconds:7.1f} s ({cpu_seconds} s of CPU), {peak_megabytes} MB"
            print(line.format(**run))
        print(f"Ten times the rows took {ratio} times as long on {options.database}.")
        print(f"Under {MAX_MEGABYTES} MB and at most {MAX_RATIO} times: {'yes' if met else 'NO'}.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
