"""Real migrations, those of the trial app, on real databases that have rows."""

import gzip
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import cache

import psycopg
import pytest

from shortener.database.locks import Lock
from tests.drills.pgbouncer import PgBouncer
from tests.drills.processes import system_program
from tests.support.server import ROOT, PreloadedServer
from tests.support.waiting import eventually
from tests.upgrades.release import RELEASES

# Every release takes the migration lock by this number.
RELEASED_LOCK = "SELECT pg_advisory_xact_lock(7103)"

WAITING = "Waiting for another transaction, such as a backup, to end.\n"

postgresql_only = pytest.mark.parametrize("kind", ["postgresql"])


class Site(PreloadedServer):
    def __init__(self, folder, url):
        super().__init__(
            folder, DATABASE_URL=url, DJANGO_SETTINGS_MODULE="tests.upgrades.trial.settings"
        )
        self.database_url, self.file = url, folder / "plainlink.sqlite3"

    def connect(self):
        if self.database_url:
            return closing(psycopg.connect(self.database_url, autocommit=True))
        return closing(sqlite3.connect(self.file, isolation_level=None))

    def sql(self, statement):
        with self.connect() as database:
            cursor = database.execute(statement)
            return cursor.description and cursor.fetchall()

    def applied(self):
        rows = self.sql("SELECT name FROM django_migrations WHERE app = 'trial' ORDER BY name")
        return [int(name[:4]) for (name,) in rows]

    def assert_upgraded(self):
        assert self.applied() == [1, 2, 3, 4, 5]
        assert self.sql("SELECT parent_id, backfills FROM shortener_item") == [(1, 1), (1, 1)]
        assert self.sql(
            "SELECT 1 FROM pg_index WHERE indexrelid = 'trial'::regclass AND indisvalid"
            if self.database_url
            else "SELECT 1 FROM sqlite_master WHERE name = 'trial'"
        )


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Prepare what `site` copies: once in a PostgreSQL cluster, and once without one."""

    @cache
    def prepare(cluster):
        folder = tmp_path_factory.mktemp("trial")
        site = Site(folder, cluster.create_database(folder.name) if cluster else "")
        # The released database is quicker to load than a new one is to migrate.
        RELEASES[-1].load_database(site)
        for target in (["shortener"], ["trial", "0001"]):
            site.manage("migrate", *target, "--skip-checks")
        site.sql("INSERT INTO shortener_item (id, backfills) VALUES (1, 0), (2, 0)")
        return folder

    return prepare


@pytest.fixture
def site(template, kind, request, tmp_path_factory):
    """A database with two items, for which the trial's migrations 2 to 5 are pending."""
    cluster = request.getfixturevalue("cluster") if kind == "postgresql" else None
    source, folder = template(cluster), tmp_path_factory.mktemp("trial")
    shutil.copytree(source, folder, dirs_exist_ok=True)
    return Site(folder, cluster.create_database(folder.name, source.name) if cluster else "")


@pytest.fixture
def start_migrating(site):
    def start(**variables):
        command = [sys.executable, ROOT / "manage.py", "migrate", "--verbosity=0"]
        process = subprocess.Popen(
            command, env=site.environment | variables, stderr=subprocess.PIPE, text=True
        )
        running.enter_context(process)
        running.callback(process.kill)
        return process

    with ExitStack() as running:
        yield start


def succeeds(process):
    errors = process.communicate(timeout=180)[1].replace(WAITING, "")
    assert (errors, process.returncode) == ("", 0)


def wait_for_query(site, condition):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    eventually(
        lambda: site.sql(f"SELECT 1 FROM pg_stat_activity WHERE {others} AND {condition}"), 180
    )


def start_stalled_index(site, start_migrating, reader, **variables):
    """Start a migrator whose index stays half built until `reader` commits."""
    reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    process = start_migrating(**variables)
    wait_for_query(site, "query ~ '^CREATE INDEX CONCURRENTLY' AND wait_event = 'virtualxid'")
    return process


def test_backfill_constraint_and_index_apply_to_a_table_with_rows(site):
    site.manage("migrate")
    site.assert_upgraded()


@pytest.mark.slow
def test_failed_migration_keeps_the_earlier_ones_and_can_be_run_again(site):
    site.sql("INSERT INTO shortener_item (id, backfills) VALUES (3, 9)")
    assert "backfilled_once" in site.manage("migrate", check=False).stderr
    assert site.applied() == [1, 2]
    site.sql("DELETE FROM shortener_item WHERE id = 3")
    site.manage("migrate")
    site.assert_upgraded()


@pytest.mark.slow
@pytest.mark.parametrize("number", [2, 4, 5])
def test_kill_between_applying_and_recording_a_migration_does_no_harm(site, number):
    moment = f"INSERT INTO .django_migrations.*'trial', '000{number}"
    assert site.manage("migrate", check=False, KILL_BEFORE=moment).returncode == -signal.SIGKILL
    assert site.applied() == list(range(1, number))
    site.manage("migrate")
    site.assert_upgraded()


@pytest.mark.slow
@pytest.mark.parametrize(
    "moment",
    ["CREATE TABLE .auth_permission", "CREATE TABLE .shortener_link", "INTO .auth_group_perm"],
)
def test_next_command_finishes_an_interrupted_first_set_up(empty_database, moment, tmp_path):
    site = Site(tmp_path, empty_database)
    assert site.manage("migrate", check=False, KILL_BEFORE=moment).returncode == -signal.SIGKILL
    site.manage("shorten", "example.org")
    groups = "SELECT DISTINCT name FROM auth_group g, auth_group_permissions WHERE group_id = g.id"
    assert sorted(site.sql(groups)) == [("Help desk",), ("Moderators",)]


@pytest.mark.slow
def test_migrators_that_start_together_apply_each_migration_once(site, start_migrating):
    for process in [start_migrating() for _n in range(3)]:
        succeeds(process)
    site.assert_upgraded()


@pytest.mark.slow
def test_restore_migrates_an_old_backup_wholly_or_not_at_all(site, tmp_path):
    old, unfit, new = (tmp_path / name for name in ("old", "unfit", "new"))
    site.manage("backup", old)
    site.manage("restore", old, "--replace")
    site.assert_upgraded()

    # The third migration's constraint refuses this row, after the second has been applied.
    rows = gzip.decompress(old.read_bytes())
    unfit.write_bytes(gzip.compress(rows.replace(b"[2,null,0]", b"[2,null,9]")))
    [line] = site.manage("restore", unfit, "--replace", check=False).stderr.splitlines()
    assert "Nothing was restored" in line
    assert "backfilled_once" in line
    site.assert_upgraded()

    # To make the tables for this backup, restore must apply the concurrent index too.
    site.manage("backup", new)
    site.sql("DELETE FROM shortener_item")
    site.manage("restore", new, "--replace")
    site.assert_upgraded()


@postgresql_only
@pytest.mark.slow
def test_migration_that_waits_for_a_backup_holds_up_no_visit(site, start_migrating):
    with site.connect() as backup:
        backup.execute("BEGIN; SELECT 1 FROM shortener_item")
        migrator = start_migrating()
        assert migrator.stderr.readline() == WAITING
        wait_for_query(site, "wait_event_type = 'Lock'")
        site.sql("SET lock_timeout = '5s'; SELECT 1 FROM shortener_item")
        backup.execute("COMMIT")
    succeeds(migrator)
    site.assert_upgraded()


@postgresql_only
@pytest.mark.slow
@pytest.mark.parametrize("through", ["direct", "pgbouncer"])
def test_index_holds_up_no_writer_and_no_waiting_migrator_holds_up_the_index(
    site, start_migrating, cluster, through
):
    name = site.database_url.rpartition("/")[2]
    site.sql(f"ALTER DATABASE \"{name}\" SET default_transaction_isolation = 'repeatable read'")
    with ExitStack() as stack:
        url = site.database_url
        if through == "pgbouncer":
            if not system_program("pgbouncer"):
                pytest.skip("pgbouncer is not installed.")
            url = stack.enter_context(PgBouncer(cluster, pool_size=3)).url(name)
        reader = stack.enter_context(site.connect())
        first = start_stalled_index(site, start_migrating, reader, DATABASE_URL=url)
        second = start_migrating(DATABASE_URL=url)
        wait_for_query(site, "query = 'ROLLBACK'")
        site.sql("SET lock_timeout = '5s'; UPDATE shortener_item SET backfills = 1")
        reader.execute("COMMIT")
        succeeds(first)
        succeeds(second)
    site.assert_upgraded()


@postgresql_only
@pytest.mark.slow
@pytest.mark.parametrize("build", ["goes on", "is ended"])
def test_kill_during_an_index_build_does_no_harm(site, start_migrating, build):
    with site.connect() as reader:
        start_stalled_index(site, start_migrating, reader).kill()
        if build == "is ended":
            site.sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_progress_create_index "
                "WHERE datname = current_database()"
            )
        assert site.sql("SELECT 1 FROM pg_index WHERE NOT indisvalid")
        second = start_migrating()
        if build == "goes on":
            wait_for_query(site, "query ~ 'create_index|^DROP INDEX'")
    succeeds(second)
    site.assert_upgraded()


@postgresql_only
@pytest.mark.slow
def test_migrator_waits_for_a_node_of_an_earlier_release(site, start_migrating):
    with site.connect() as old_node:
        old_node.execute(f"BEGIN; {RELEASED_LOCK}")
        process = start_migrating()
        wait_for_query(site, "query = 'ROLLBACK'")
        time.sleep(1)
        assert site.applied() == [1]
    succeeds(process)
    site.assert_upgraded()


@postgresql_only
@pytest.mark.slow
def test_migrator_that_loses_its_lock_commits_nothing_more(site, start_migrating):
    with site.connect() as writer:
        writer.execute("BEGIN; LOCK shortener_item")
        first = start_migrating()
        wait_for_query(site, "wait_event = 'relation'")
        site.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
            "WHERE objid = 7103 AND datname = current_database()"
        )
    assert "the migration lock was lost" in first.communicate(timeout=180)[1]
    assert site.applied() == [1]


@postgresql_only
@pytest.mark.slow
def test_migrator_waits_for_the_transaction_of_one_that_lost_its_lock(site, start_migrating):
    with site.connect() as earlier:
        earlier.execute(f"BEGIN; SELECT pg_advisory_xact_lock({Lock.SCHEMA_TRANSACTION:d})")
        process = start_migrating()
        wait_for_query(site, "wait_event = 'advisory'")
        assert site.applied() == [1]
    succeeds(process)
    site.assert_upgraded()
