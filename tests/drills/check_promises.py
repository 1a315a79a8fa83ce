"""Each check of the drill notices the harm that it looks for, done behind a real node's back."""

import time
from functools import partial

import pytest

from tests.drills import promises
from tests.drills.installation import query
from tests.drills.load import Ledger, Load
from tests.support.postgres import Cluster
from tests.support.server import Server
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with (
        Cluster(fsync="off") as cluster,
        Server(tmp_path_factory.mktemp("node"), DATABASE_URL=cluster.url()) as running,
    ):
        yield running


@pytest.fixture
def sql(node):
    return partial(query, node.environment["DATABASE_URL"])


@pytest.fixture
def load(node):
    return Load(node, Ledger())


def test_missing_link_is_noticed(load, sql):
    load.create()
    assert not promises.missing_links(load, sql)
    sql("TRUNCATE shortener_link CASCADE")
    assert promises.missing_links(load, sql)


def test_wrong_destination_is_noticed(load, sql):
    kept, changed = load.create(), load.create()
    load.visit(kept)
    assert not promises.wrong_destinations(load)
    sql(f"UPDATE shortener_link SET url = 'https://example.net/' WHERE slug = '{changed}'")
    load.visit(changed)
    assert promises.wrong_destinations(load)


def test_returned_block_is_noticed(node, load, sql):
    slug = load.create()
    node.manage("block", slug)
    load.ledger.blocked_at[slug] = time.monotonic() - promises.BLOCK_SECONDS
    load.visit(slug)
    assert not promises.returned_blocks(load)
    sql(f"UPDATE shortener_link SET blocked_at = NULL WHERE slug = '{slug}'")
    load.visit(slug)
    assert promises.returned_blocks(load)


def test_lost_and_invented_clicks_are_noticed(load, sql):
    slug = load.create()
    for _n in range(10):
        load.visit(slug)
    eventually(lambda: promises.stored_clicks(sql)[slug] == 10)

    def complaints(clicks, killed_at=None):
        sql("UPDATE shortener_clicktotal SET clicks = 0")
        link = f"(SELECT id FROM shortener_link WHERE slug = '{slug}')"
        sql(f"UPDATE shortener_clicktotal SET clicks = {clicks} WHERE link_id = {link}")
        return promises.Clicks(load, promises.stored_clicks(sql), killed_at).complaints()

    last = load.visits[-1].ended
    assert not complaints(10)
    assert complaints(9)
    assert complaints(11)
    assert not complaints(9, killed_at=last)
    assert complaints(9, killed_at=last + promises.UNSTORED_SECONDS + 0.1)


def test_crash_is_noticed(load, sql):
    load.create()
    assert not promises.crashes(load)
    sql("ALTER TABLE shortener_link RENAME TO elsewhere")
    load.create()
    sql("ALTER TABLE elsewhere RENAME TO shortener_link")
    assert promises.crashes(load)
