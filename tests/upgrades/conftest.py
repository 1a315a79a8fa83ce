import itertools

import pytest

from tests.support import postgres
from tests.support.database import CLUSTER

_numbers = itertools.count()


@pytest.fixture(scope="session")
def cluster(pytestconfig):
    """PostgreSQL, even while the rest of the suite runs on SQLite."""
    if CLUSTER in pytestconfig.stash:
        yield pytestconfig.stash[CLUSTER]
        return
    if not postgres.programs():
        pytest.skip("PostgreSQL's programs were not found.")
    with postgres.Cluster(fsync="off") as running:
        yield running


@pytest.fixture
def kind(pytestconfig):
    return pytestconfig.getoption("database")


@pytest.fixture
def empty_database(kind, request):
    """A value for DATABASE_URL. It is empty for SQLite."""
    if kind == "sqlite":
        return ""
    return request.getfixturevalue("cluster").create_database(f"upgrades{next(_numbers)}")
