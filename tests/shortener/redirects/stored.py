"""A look at what a running server has stored."""

import sqlite3
from contextlib import closing

import psycopg


def query(server, sql):
    if url := server.environment["DATABASE_URL"]:
        connection = psycopg.connect(url, autocommit=True, prepare_threshold=None)
    else:
        path = f"{server.environment['PLAINLINK_DATA_DIR']}/plainlink.sqlite3"
        connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    with closing(connection):
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def stored_clicks(server, slug):
    """Of people and of automated visitors."""
    link = f"SELECT id FROM shortener_link WHERE slug = '{slug}'"
    sql = f"SELECT clicks, bot_clicks FROM shortener_clicktotal WHERE link_id = ({link})"
    return next(iter(query(server, sql)), (0, 0))
