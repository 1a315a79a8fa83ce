import time
from contextlib import ExitStack
from typing import Any

from django.core.management.commands import migrate
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import LockNotAvailable

from shortener.accounts.sign_in.factor_secrets import encrypt_stored_factors
from shortener.database.migration_lock import (
    has_table,
    migration_lock,
    require_database,
    schema_transaction,
)
from shortener.links.judging.rejudging import rejudge_after_migrating
from shortener.management.base import one_line_errors
from shortener.site.secret_key.check import record_key, require_right_key
from shortener.site.secret_key.models import SecretKeyRecord

LOCK_MILLISECONDS = 250
PAUSE_SECONDS = 1


class Command(migrate.Command):
    """Django's command, made safe to run on several nodes at once and again after a kill.

    Django often records a migration only after committing it, and runs the `post_migrate` handlers
    outside any transaction. So we keep a transaction open throughout, and commit it after each
    migration has been recorded. Only a migration with `atomic = False` runs without one.
    """

    # `trust_key` is for the commands that are about to replace the database's secret key.
    stealth_options = ("trust_key",)

    def execute(self, *args: Any, trust_key: bool = False, **options: Any) -> None:
        with one_line_errors():
            require_database()
            self.gives_way = connection.vendor == "postgresql" and not connection.in_atomic_block
            with migration_lock() as self.confirm_lock:
                if not trust_key:
                    # Another node may have set the database up while we waited for the lock.
                    require_right_key()
                self.execute_when_unlocked(*args, **options)
                # Outside the schema's transaction, so that running nodes can go on writing.
                if not (options["plan"] or options["check_unapplied"]) and _is_up_to_date():
                    rejudge_after_migrating()

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if options["plan"] or options["check_unapplied"]:
            return
        record_key()
        if has_table(SecretKeyRecord):
            # This is no migration, because nodes of release 0.2.0 store more during an upgrade.
            encrypt_stored_factors()

    def execute_when_unlocked(self, *args: Any, **options: Any) -> Any:
        """Wait for a table in short attempts, such as while a backup reads it.

        PostgreSQL would make every other query on that table, visits too, queue behind us.
        """
        has_waited = False
        while True:
            try:
                with ExitStack() as self.transaction:
                    self.begin()
                    return super().execute(*args, **options)
            except OperationalError as error:
                if not (self.gives_way and isinstance(error.__cause__, LockNotAvailable)):
                    raise
            if not has_waited:
                self.stderr.write("Waiting for another transaction, such as a backup, to end.", str)
            has_waited = True
            time.sleep(PAUSE_SECONDS)
            self.confirm_lock()

    def migration_progress_callback(
        self, action: str, migration: Any = None, fake: bool = False
    ) -> None:
        if action in ("apply_start", "unapply_start") and not migration.atomic:
            self.commit()
        elif action in ("apply_success", "unapply_success"):
            self.commit()
            self.begin()
        super().migration_progress_callback(action, migration, fake)

    def begin(self) -> None:
        self.transaction.enter_context(schema_transaction(self.confirm_lock))
        if self.gives_way:
            with connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = {LOCK_MILLISECONDS}")

    def commit(self) -> None:
        self.transaction.close()


def _is_up_to_date() -> bool:
    """The operator may have named an earlier migration, whose tables today's code cannot read."""
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
