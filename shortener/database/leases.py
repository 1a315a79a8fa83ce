"""Taking due rows for one process, so that no other node works on them at the same time."""

from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

Row = TypeVar("Row", bound=Model)


def lease(
    due: QuerySet[Row], field: str, duration: timedelta, limit: int | None = 1, **changes: object
) -> list[Row]:
    """Take the first rows of `due`, and set their `field` to the time at which the lease ends.

    `due` must leave out the rows whose `field` is in the future. If this process dies, its rows
    are then simply due again. `changes` are stored together with the lease.
    """
    # Most calls find nothing, and on SQLite a transaction would take the only write lock.
    if limit == 0 or not due.exists():
        return []
    # The row locks end with the transaction, so they also work behind PgBouncer. SQLite has none,
    # but there every transaction excludes all others.
    with transaction.atomic():
        rows = list(due.select_for_update(skip_locked=True, no_key=True, of=["self"])[:limit])
        until = timezone.now() + duration
        taken = due.model._base_manager.filter(pk__in=[row.pk for row in rows])
        taken.update(**{field: until}, **changes)
        for row in rows:
            setattr(row, field, until)
            if changes:
                row.refresh_from_db(fields=list(changes))
    return rows
