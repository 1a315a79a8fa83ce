"""The links that the benchmark visits."""

import time
from contextlib import contextmanager

from tests.support import many_links
from tests.support.many_links import execute

MEMBER = """
from shortener.identity.models import User
User.objects.create(username="member")
"""


def seed(server, count):
    many_links.seed(server, count, MEMBER)
    execute(
        server,
        "CREATE TABLE baseline_link AS SELECT id, slug, url, 0::bigint AS clicks "
        "FROM shortener_link; ALTER TABLE baseline_link ADD PRIMARY KEY (id), ADD UNIQUE (slug)",
    )
    execute(server, "VACUUM ANALYZE baseline_link")
    execute(server, "CHECKPOINT")


def first(count):
    """An SQL condition for the links numbered up to `count`."""
    return f"slug IN {tuple(many_links.slug(number) for number in range(1, count + 1))}"


@contextmanager
def showing_previews(server, count):
    """Of the first links, half are warned about and half always show their preview."""
    change = (
        f"UPDATE shortener_link SET preview_first = {{}}, warned_at = {{}} WHERE {first(count)}"
    )
    execute(server, change.format("id % 2 = 0", "CASE WHEN id % 2 = 1 THEN now() END"))
    empty_caches(server)
    time.sleep(1)
    yield
    execute(server, change.format("false", "NULL"))
    empty_caches(server)
    time.sleep(1)


def add_domains(server, count):
    """Domains d1.example and so on, each with a link `help` to the destination of its number."""
    many_links.copy_to_domains(server, count)
    empty_caches(server)
    time.sleep(1)


def newest_id(server):
    return execute(server, "SELECT max(id) FROM shortener_link")[0][0]


def count_after(server, last_id):
    """Count the newer links once the requests that a client left behind have been finished."""
    counts = [None]
    while len(counts) < 2 or counts[-1] != counts[-2]:
        time.sleep(0.5)
        counts += execute(server, f"SELECT count(*) FROM shortener_link WHERE id > {last_id}")[0]
    return counts[-1]


def stored_clicks(server):
    sql = "SELECT coalesce(sum(clicks + bot_clicks), 0) FROM shortener_clicktotal"
    return int(execute(server, sql)[0][0])


def forget_clicks(server):
    execute(
        server, "TRUNCATE shortener_clicktotal, shortener_dailyclicks, shortener_referrerclicks"
    )


def empty_caches(server):
    """A change number without an entry in the log makes every worker forget everything."""
    execute(
        server,
        "INSERT INTO shortener_changecounter AS counter VALUES (1, 1) "
        "ON CONFLICT (id) DO UPDATE SET number = counter.number + 1",
    )


def cancel_traces(server):
    execute(server, "UPDATE shortener_link SET trace_due_at = NULL WHERE trace_due_at IS NOT NULL")


def block(server, slug):
    """What `block` writes. The command's start-up would hide the moment of its commit."""
    execute(
        server,
        f"UPDATE shortener_link SET blocked_at = now() WHERE slug = '{slug}';"
        "WITH counted AS (INSERT INTO shortener_changecounter AS counter VALUES (1, 1) "
        "ON CONFLICT (id) DO UPDATE SET number = counter.number + 1 RETURNING number) "
        "INSERT INTO shortener_change (number, slug, made_at) "
        f"SELECT number, '{slug}', now() FROM counted",
    )
