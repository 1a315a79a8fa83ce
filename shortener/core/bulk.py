"""Many rows at once, where the ORM alone is slow or runs into a limit."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL
from psycopg.types.json import Jsonb

T = TypeVar("T")
FEWEST_TO_COPY = 50


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def any_of(values: Collection[int] | Collection[str]) -> RawSQL:
    """Values for `field__in`, sent as one parameter because SQLite limits how many there are."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(values))])
    if not values:
        return RawSQL("NULL", [])
    kind = "text" if isinstance(next(iter(values)), str) else "bigint"
    return RawSQL(f"SELECT unnest(%s::{kind}[])", [list(values)])


def insert_all(rows: Sequence[models.Model]) -> None:
    """`bulk_create`, but through PostgreSQL's COPY when there are many. Call in a transaction."""
    if not rows:
        return
    model = type(rows[0])
    if connection.vendor != "postgresql" or len(rows) < FEWEST_TO_COPY:
        model._default_manager.bulk_create(rows)
        return
    table = model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    names = [field.attname for field in fields]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if model._meta.auto_field:
            ids = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
            cursor.execute(ids, [table, len(rows)])
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias
        with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                values = map(vars(row).__getitem__, names)
                copy.write_row([Jsonb(each) if type(each) is dict else each for each in values])
