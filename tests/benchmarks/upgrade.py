"""How long `migrate` takes on many links, and what a running node of an older commit notices."""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.redirects.load import repeating
from tests.support import postgres
from tests.support.many_links import copy_links, destination, execute, slug
from tests.support.server import Server
from tests.upgrades.record import ReleasedServer, check_out

VISITORS = 4


def measure(commit, count, scratch):
    with postgres.Cluster() as cluster:
        url = cluster.create_database("plainlink")
        old = ReleasedServer(check_out(commit, scratch), scratch / "old", DATABASE_URL=url)
        old.manage("shorten", destination(0), "--slug=original")
        execute(old, "UPDATE shortener_link SET trace_due_at = NULL")
        copy_links(old, 1, count)
        execute(old, "VACUUM ANALYZE shortener_link")
        execute(old, "CHECKPOINT")
        visits, creations = [], []

        def timed(answers, path, is_right, **options):
            began = time.monotonic()
            answer = old.request(path, **options)
            answers.append((time.monotonic() - began, is_right(answer)))
            time.sleep(0.02)

        def visit():
            # Hardly any of these links is cached, so each visit needs the table.
            number = random.randint(1, count)
            wanted = destination(number)
            timed(visits, f"/{slug(number)}", lambda answer: answer.headers["Location"] == wanted)

        def create():
            body = {"url": destination(0)}
            timed(creations, "/api/v1/links", lambda answer: answer.status == 201, body=body)

        with old:
            create()
            creations.clear()
            with repeating(create, *[visit] * VISITORS):
                began = time.monotonic()
                Server(old.folder, DATABASE_URL=url).manage("migrate")
                seconds = time.monotonic() - began
                time.sleep(2)
    print(f"`migrate` from {commit} on {count:,} links took {seconds:.1f} s. On the older node:")
    for name, answers in [("visits", visits), ("creations", creations)]:
        failed = sum(not is_right for _seconds, is_right in answers)
        print(f"{len(answers):,} {name}, {failed} failed, the slowest took {max(answers)[0]:.2f} s")
    return all(is_right for _seconds, is_right in visits + creations)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="deploy/benchmark upgrade", description=__doc__)
    parser.add_argument("commit", help="The version that is running.")
    parser.add_argument("--quick", action="store_true", help="50,000 links instead of a million.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(options.commit, 50_000 if options.quick else 1_000_000, Path(folder)))
