from contextlib import ExitStack
from typing import Any

from django.core.management.commands import migrate

from shortener.core.migrating import migration_lock, require_database, schema_transaction
from shortener.management.base import one_line_errors


class Command(migrate.Command):
    """Django's command, made safe to run on several nodes at once and again after a kill.

    Django often records a migration only after committing it, and runs the `post_migrate` handlers
    outside any transaction. So we keep a transaction open throughout, and commit it after each
    migration has been recorded. Only a migration with `atomic = False` runs without one.
    """

    def execute(self, *args: Any, **options: Any) -> Any:
        with one_line_errors():
            require_database()
            with migration_lock() as self.confirm_lock, ExitStack() as self.transaction:
                self.begin()
                return super().execute(*args, **options)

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

    def commit(self) -> None:
        self.transaction.close()
