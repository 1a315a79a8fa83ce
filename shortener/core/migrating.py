"""Operations for our migrations. Released ones import them from here, so this module must stay."""

import time
from typing import Any

from django.db import connection, migrations

POLL_SECONDS = 0.2


class AddIndexConcurrently(migrations.AddIndex):
    """Build an index without holding up writers. Its migration needs `atomic = False`.

    Django's operation of this name fails on SQLite, inside the transaction of `restore`, and when
    it is run again after an interruption. This one works in all three cases.
    """

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        _build_index(schema_editor, model, self.index)


class AddUniqueIndexConcurrently(migrations.AddConstraint):
    """The same for a `UniqueConstraint` on expressions, which both databases store as an index."""

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        _build_index(schema_editor, model, self.constraint)


def _build_index(schema_editor: Any, model: Any, index: Any) -> None:
    is_concurrent = connection.vendor == "postgresql" and not connection.in_atomic_block
    if is_concurrent:
        _wait_for_index_builds(model._meta.db_table)
    else:
        run_deferred_checks()
    kind = "INDEX CONCURRENTLY" if is_concurrent else "INDEX"
    # An interrupted run may have left the index behind, finished or half built.
    schema_editor.execute(f"DROP {kind} IF EXISTS {schema_editor.quote_name(index.name)}")
    statement = str(index.create_sql(model, schema_editor))
    schema_editor.execute(statement.replace("INDEX", kind, 1), params=None)


def run_deferred_checks() -> None:
    """PostgreSQL refuses to alter a table while checks of its foreign keys are pending.

    A commit would run them, but `restore` applies all its migrations before it commits.
    """
    if connection.vendor == "postgresql":
        connection.check_constraints()


def _wait_for_index_builds(table: str) -> None:
    """PostgreSQL goes on building the index of a killed migrator. Dropping it could deadlock."""
    building = """
        SELECT 1 FROM pg_stat_progress_create_index
        WHERE datname = current_database() AND relid = %s::regclass
    """
    with connection.cursor() as cursor:
        while cursor.execute(building, [table]).fetchone():
            time.sleep(POLL_SECONDS)
