import itertools
from functools import partial

import pytest

from tests.drills.processes import system_program
from tests.support import postgres

_numbers = itertools.count()


@pytest.fixture(scope="session")
def new_server(new_server):
    """These tests are about setting up, so by default they get `serve` and no tables."""
    return partial(new_server, migrated=False, preloaded=False)


@pytest.fixture(scope="session")
def cluster():
    if not postgres.programs():
        pytest.skip("PostgreSQL's programs were not found.")
    with postgres.Cluster(fsync="off") as running:
        yield running


@pytest.fixture
def new_database(cluster):
    """Make an empty PostgreSQL database, whichever kind is under test, and return its URL."""
    return lambda: cluster.create_database(f"deploy{next(_numbers)}")


@pytest.fixture(scope="session")
def program():
    return lambda name: system_program(name) or pytest.skip(f"{name} is not installed.")
