"""A pytest plugin that picks the database before Django starts."""

import os

import pytest

from tests.support import postgres

CLUSTER = pytest.StashKey[postgres.Cluster]()


def pytest_addoption(parser):
    default = "postgresql" if postgres.programs() else "sqlite"
    parser.addoption("--database", choices=["postgresql", "sqlite"], default=default)
    parser.addoption("--fail-on-skip", action="store_true", help="Fail if any test is skipped.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    os.environ.pop("DATABASE_URL", None)
    if early_config.known_args_namespace.database == "postgresql":
        if not postgres.programs():
            raise pytest.UsageError("PostgreSQL's programs (initdb, pg_ctl) were not found.")
        cluster = early_config.stash[CLUSTER] = postgres.Cluster(fsync="off").__enter__()
        early_config.add_cleanup(cluster.__exit__)
        os.environ["DATABASE_URL"] = cluster.url()


def pytest_sessionstart(session):
    if reporter := session.config.pluginmanager.get_plugin("terminalreporter"):
        throw_away = CLUSTER in session.config.stash
        reporter.write_line(f"Testing on {'a throw-away PostgreSQL' if throw_away else 'SQLite'}.")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("fail_on_skip") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
