"""Moderation at size, on a throw-away PostgreSQL. docs/operators/performance.md has the method.

python -m tests.benchmarks.moderation [--quick] [--json]
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager

import django
import psycopg

from tests.support.postgres import Cluster

SMALL = 10_000
REPEATS = 15
CREATIONS = 200
RULES = 1_000
PAGES = {
    "queue": "/admin/",
    "queue by final site": "/admin/?by=site",
    "search by slug": "/admin/shortener/link/?q=s4321",
    "search by domain": "/admin/shortener/link/?q=site77.example",
    "list of links": "/admin/shortener/link/",
    "list of blocked links": "/admin/shortener/link/?status=blocked",
}
# Ten links to a site. Of each hundred links, one is reported and one is blocked.
LINKS = """
INSERT INTO shortener_link (slug, folded_slug, claim, url, url_hash, site, reversed_host, typed,
    title, preview_first, made_anonymously, created_at, may_trace, block_reason, rule_verdict,
    review_reason, dangers, report_weight, blocked_at)
SELECT 's' || n, 's' || n, md5('s' || n), 'https://' || name || '.example/page/' || n, md5(n::text),
    name || '.example', 'example.' || name || '.', '', '', false, true, now() - interval '1 day',
    true, '', '', '', '', CASE WHEN n %% 100 = 0 THEN 1 + n %% 7 ELSE 0 END,
    CASE WHEN n %% 100 = 50 THEN now() END
FROM generate_series(%(first)s::int, %(last)s::int) AS n,
    LATERAL (SELECT coalesce(%(site)s::text, 'site' || n / 10) AS name) AS sites
"""
DETAILS = """
INSERT INTO shortener_report (id, reason, details, at)
    SELECT id, 'spam', 'It came by SMS.', now() FROM shortener_link WHERE report_weight > 0;
INSERT INTO shortener_report_links (report_id, link_id) SELECT id, id FROM shortener_report;
INSERT INTO shortener_dailyclicks (link_id, day, clicks, bot_clicks)
    SELECT id, current_date, id % 50, 0 FROM shortener_link WHERE id % 10 = 0
"""


class Bench:
    """The product in this process, switched between databases so that runs can take turns."""

    def __init__(self, cluster, folder):
        self.cluster = cluster
        for name in [name for name in os.environ if name.startswith("PLAINLINK_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="shortener.site.settings",
            DATABASE_URL=cluster.create_database("blank"),
            PLAINLINK_DATA_DIR=folder,
            PLAINLINK_FETCH="off",
            PLAINLINK_RATE_LIMIT="off",
        )
        django.setup()
        from django.contrib.auth.models import Group
        from django.core.management import call_command
        from django.db import connection
        from django.test import Client

        from shortener.identity.models import User

        self.connection = connection
        del connection.settings_dict["OPTIONS"]["pool"]
        call_command("migrate", verbosity=0)
        moderator = User.objects.create_user("moderator", is_staff=True)
        moderator.groups.add(Group.objects.get(name="Moderators"))
        self.client = Client()
        self.client.force_login(moderator)

    def use(self, database):
        self.connection.close()
        self.connection.settings_dict["NAME"] = database

    def sql(self, statement, values=None):
        with self.connection.cursor() as cursor:
            cursor.execute(statement, values)

    def copy(self, original, name):
        self.use(name)
        with psycopg.connect(self.cluster.url(), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name} TEMPLATE {original}")

    def seed(self, name, size):
        self.copy("blank", name)
        self.sql(LINKS, {"first": 1, "last": size, "site": None})
        self.sql(DETAILS)
        self.sql("VACUUM ANALYZE")

    def compare(self, databases, work, repeats):
        """The median time of `work` in each database, in milliseconds, over three turns."""
        times = {database: [] for database in databases}
        for database in databases * 3:
            self.use(database)
            work()
            for _ in range(repeats // 3):
                with stopwatch(times[database]):
                    work()
        return [statistics.median(times[database]) for database in databases]

    def open(self, path):
        answer = self.client.get(path)
        assert answer.status_code == 200
        assert ".example" in answer.text, f"{path} shows no link."

    def create(self, address="https://www.fresh.example/a/page?id=1", status=201):
        answer = self.client.post("/api/v1/links", {"url": address}, "application/json")
        assert answer.status_code == status, answer.text


@contextmanager
def stopwatch(times):
    start = time.perf_counter()
    yield
    times.append((time.perf_counter() - start) * 1000)


def subscribe(bench, entries):
    """Load a list of half hosts and half pages as the background process does."""
    from shortener.moderation import feeds
    from shortener.moderation.targets import rule_for
    from shortener.screening.models import Feed, Rule

    Rule.objects.bulk_create(rule_for(f"ruled{n}.example", "block") for n in range(RULES))
    feeds.feed_folder().mkdir()
    lines = (
        f"0.0.0.0 bad{n}.example\nhttps://www.fresh.example/{n}\n" for n in range(entries // 2)
    )
    (feeds.feed_folder() / "list.txt").write_text("".join(lines))
    Feed.objects.create(name="List", source="list.txt")
    with stopwatch(times := []):
        feeds.refresh_feeds()
    assert Feed.objects.get().entry_count == entries
    bench.create("https://www.fresh.example/7", 422)
    bench.sql("VACUUM ANALYZE shortener_feedentry, shortener_rule")
    return times[0]


def block_site(bench, first, size):
    from django.test.utils import CaptureQueriesContext

    from shortener.identity.actors import OPERATOR
    from shortener.moderation.rules import add_rules
    from shortener.moderation.targets import rule_for

    bench.sql(LINKS, {"first": first, "last": first + size - 1, "site": f"wave{size}"})
    with CaptureQueriesContext(bench.connection) as queries, stopwatch(times := []):
        entry = add_rules([rule_for(f"wave{size}.example", "block")], by=OPERATOR)
    assert entry.link_count == size
    return len(queries), times[0]


def row(work, base, measured, unit, limit=None):
    ratio = round(measured / base, 2) if base else None
    figures = {"base": base and round(base, 1), "measured": round(measured, 1), "unit": unit}
    met = None if limit is None else measured <= base * limit
    return {"work": work, **figures, "ratio": ratio, "limit": limit, "met": met}


def measure(bench, links, entries):
    bench.seed("small", SMALL)
    bench.seed("bare", links)
    bench.copy("bare", "ruled")
    yield row("first load of the feed", None, subscribe(bench, entries), "ms")
    for work, path in PAGES.items():
        times = bench.compare(["small", "ruled"], lambda path=path: bench.open(path), REPEATS)
        yield row(work, *times, "ms", 3 if work == "queue" or "search" in work else None)
    yield row("creation", *bench.compare(["bare", "ruled"], bench.create, CREATIONS), "ms", 1.5)
    few, many = block_site(bench, links + 1, 10), block_site(bench, links + 11, 10_000)
    yield row("site block, 10 and 10,000 links", few[0], many[0], "queries", 1)
    yield row("site block, 10 and 10,000 links", few[1], many[1], "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="A twentieth of the full size.")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    links, entries = (50_000, 25_000) if options.quick else (1_000_000, 500_000)
    server = {"fsync": "off", "shared_buffers": "512MB", "max_wal_size": "4GB"}
    with Cluster(**server) as cluster, tempfile.TemporaryDirectory() as folder:
        rows = []
        for result in measure(Bench(cluster, folder), links, entries):
            print(*result.values(), file=sys.stderr)
            rows.append(result)
    if options.json:
        print(json.dumps({"links": links, "feed_entries": entries, "results": rows}, indent=2))
    else:
        print(f"{links:,} links and {entries:,} feed entries")
        for each in [dict(zip(rows[0], rows[0], strict=True)), *rows]:
            work, *figures = ("" if value is None else str(value) for value in each.values())
            print(f"{work:33}" + "".join(f"{figure:>10}" for figure in figures))
    sys.exit(any(each["met"] is False for each in rows))


if __name__ == "__main__":
    main()
