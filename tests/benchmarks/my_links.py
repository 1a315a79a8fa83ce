"""How long "My links", its clicks and the API's list take for an owner of 200,000 links.

The owner is also in a group with links, and as many links again belong to others. A campaign among
the owner's links has 500,000 daily sums, and as many sums by referring site. Requests go to a real
server, one at a time. The exit status says whether every median stayed under a second.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta

import django

from tests.support.postgres import Cluster, programs
from tests.support.server import Server

MAX_MILLISECONDS = 1000
REPEATS = 5
BATCH = 5000
REQUESTS = {
    "first page": "/-/links",
    "last page": "/-/links?page=999999",
    "by short name": "/-/links?sort=name",
    "most clicks first": "/-/links?sort=clicks",
    "one tag": "/-/links?tag=tag7",
    "search": "/-/links?q=site123.org",
    "needs attention": "/-/links?status=trouble",
    "API, first page": "/api/v1/links",
}
SUMS = 500_000
DAYS = 250
RANGE = "from=2024-01-01&to=2024-12-31"
# Each with a text that only an answer with clicks in it holds.
CLICK_REQUESTS = {
    "clicks, one tag": (f"/-/links/clicks?tag=campaign&{RANGE}", "referrer1.org"),
    "clicks, all links": (f"/-/links/clicks?{RANGE}", "referrer1.org"),
    "clicks, CSV": (f"/-/links/clicks.csv?tag=campaign&{RANGE}", ",93,87,93,"),
    "API, clicks": (f"/api/v1/clicks?tag=campaign&{RANGE}", f'"clicks": {3 * SUMS},'),
    "API, all clicks": (f"/api/v1/clicks?{RANGE}", f'"clicks": {3 * SUMS},'),
}


def add_campaign(owner):
    """Tag some of the owner's links, and give each of them three clicks on each of `DAYS` days."""
    from django.db import connection, transaction

    from shortener.links.models import Tag

    ids = list(owner.links.order_by("pk").values_list("pk", flat=True))
    spread = ids[:: len(ids) * DAYS // SUMS]
    Tag.objects.bulk_create(Tag(link_id=pk, name="campaign") for pk in spread)
    tagged = "FROM shortener_tag WHERE name = 'campaign'"
    with transaction.atomic(), connection.cursor() as cursor:
        for n in range(DAYS):
            day = date(2024, 1, 1) + timedelta(days=n)
            cursor.execute(
                "INSERT INTO shortener_dailyclicks (link_id, day, clicks, bot_clicks) "
                f"SELECT link_id, %s, 3, 1 {tagged}",
                [day],
            )
            cursor.execute(
                "INSERT INTO shortener_referrerclicks (link_id, day, site, clicks) "
                f"SELECT link_id, %s, %s, 1 {tagged}",
                [day, f"referrer{n % 20}.org"],
            )


def fill(count):
    """Make the links, and return the headers with which their owner is known."""
    from django.conf import settings
    from django.db import connection
    from django.test import Client
    from django.utils import timezone

    from shortener.clicks.models import ClickTotal
    from shortener.links.destinations import address_hash
    from shortener.links.models import Link, Tag
    from tests.support.members import bearer, new_member

    owner, other = new_member("owner"), new_member("other")
    team = owner.groups.create(name="Team")
    chance, now = random.Random(count), timezone.now()

    def link(n):
        slug = f"{chance.getrandbits(20):x}-{n}"
        url = f"https://www.site{chance.randrange(5000)}.org/articles/{n}?from=print"
        holder = {"owner": owner} if n % 2 else {"owner": other} if n % 200 else {"group": team}
        return Link(
            slug=slug,
            folded_slug=slug,
            url=url,
            url_hash=address_hash(url),
            title=f"Article {n}",
            created_at=now - timedelta(minutes=2 * count - n),
            blocked_at=None if n % 999 else now,
            **holder,
        )

    for start in range(0, 2 * count, BATCH):
        links = Link.objects.bulk_create(map(link, range(start, start + BATCH)))
        Tag.objects.bulk_create(Tag(link=x, name=f"tag{chance.randrange(50)}") for x in links[::5])
        ClickTotal.objects.bulk_create(
            ClickTotal(link=each, clicks=chance.randrange(500)) for each in links[::3]
        )
    add_campaign(owner)
    if connection.vendor == "postgresql":
        # What autovacuum does soon after.
        connection.cursor().execute("VACUUM ANALYZE")
    client = Client()
    client.force_login(owner)
    connection.close()
    cookie = client.cookies[settings.SESSION_COOKIE_NAME]
    return bearer(owner) | {"Cookie": f"{cookie.key}={cookie.value}"}


def median_milliseconds(server, path, headers, expected="/articles/"):
    times = []
    for _repeat in range(REPEATS):
        started = time.perf_counter()
        answer = server.request(path, headers=headers)
        times.append(time.perf_counter() - started)
        if answer.status != 200 or expected not in answer.text:
            sys.exit(f"{path} answered {answer.status} without {expected!r}.")
    return round(1000 * statistics.median(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="Use 10,000 links.")
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    default = "postgresql" if programs() else "sqlite"
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default=default)
    options = parser.parse_args()
    count = 10_000 if options.quick else 200_000

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(Cluster()).url() if options.database == "postgresql" else ""
        server = stack.enter_context(Server(folder, DATABASE_URL=url))
        os.environ.update(server.environment)
        django.setup()
        headers = fill(count)
        times = {name: median_milliseconds(server, at, headers) for name, at in REQUESTS.items()}
        for name, (at, text) in CLICK_REQUESTS.items():
            times[name] = median_milliseconds(server, at, headers, text)

    met = max(times.values()) < MAX_MILLISECONDS
    if options.json:
        figures = {"database": options.database, "links": count, "milliseconds": times, "met": met}
        print(json.dumps(figures | {"sums": SUMS}))
    else:
        print(f"An owner of {count:,} links and {SUMS:,} daily sums on {options.database}.")
        print(f"Median of {REPEATS} requests:")
        for name, milliseconds in times.items():
            print(f"{name:<20}{milliseconds:>6} ms")
        print(f"All under {MAX_MILLISECONDS} ms: {'yes' if met else 'NO'}.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
