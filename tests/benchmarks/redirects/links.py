"""The links that the benchmark visits."""

import psycopg

DESTINATION = "https://example.org/articles/2025/how-links-work?utm_source=newsletter&id="


def slug(number):
    return f"{number * 2654435761 % 2**32:08x}"


def destination(number):
    return f"{DESTINATION}{number}"


def execute(server, sql):
    with psycopg.connect(server.environment["DATABASE_URL"], autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def seed(server, count):
    """Make one link the ordinary way, and copy it in SQL."""
    server.manage("migrate")
    server.manage("shorten", destination(0), "--slug", "original")
    name = "lpad(to_hex(number::bigint * 2654435761 % 4294967296), 8, '0')"
    own = {
        "slug": name,
        "folded_slug": name,
        "claim": f"md5({name})",
        "url": f"'{DESTINATION}' || number",
        "url_hash": "md5(number::text)",
        "trace_due_at": "NULL",
    }
    listed = execute(
        server,
        "SELECT column_name FROM information_schema.columns "
        "WHERE table_name = 'shortener_link' AND column_name <> 'id' AND is_generated = 'NEVER'",
    )
    values = {column: f'"{column}"' for (column,) in listed} | own
    columns = ", ".join(f'"{column}"' for column in values)
    execute(
        server,
        "UPDATE shortener_link SET trace_due_at = NULL;"
        f"INSERT INTO shortener_link ({columns}) SELECT {', '.join(values.values())} "
        f"FROM shortener_link, generate_series(1, {count}) AS number;"
        "CREATE TABLE baseline_link AS SELECT id, slug, url, 0::bigint AS clicks "
        "FROM shortener_link; ALTER TABLE baseline_link ADD PRIMARY KEY (id), ADD UNIQUE (slug)",
    )
    execute(server, "VACUUM ANALYZE shortener_link, baseline_link")
    execute(server, "CHECKPOINT")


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
