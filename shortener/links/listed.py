import json
from collections.abc import Collection

from django.db import connection
from django.db.models.expressions import RawSQL


def listed(values: Collection[int] | Collection[str]) -> RawSQL:
    """For `field__in`: any number of values as one parameter, past SQLite's limit on those."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(values))])
    if not values:
        return RawSQL("NULL", [])
    kind = "text" if isinstance(next(iter(values)), str) else "bigint"
    return RawSQL(f"SELECT unnest(%s::{kind}[])", [list(values)])
