"""Reads links with their traces through a query that is compiled only once.

Every preview needs this query, and Django takes longer to compile it than to run it.
"""

from functools import cache
from typing import Any

from django.db import connection
from django.db.models.sql.compiler import SQLCompiler

from shortener.core.library_internals import require_internals
from shortener.links.models import Link, Trace

require_internals("Django", SQLCompiler, "as_sql", "get_converters", "apply_converters")

_LINK_FIELDS = [field.attname for field in Link._meta.concrete_fields]
_TRACE_FIELDS = [field.attname for field in Trace._meta.concrete_fields]
_TRACE_RELATION: Any = Link._meta.get_field("trace")


def links_with_traces(condition: str, values: list[str]) -> list[Link]:
    """Like `Link.objects.select_related("trace")`, filtered by a condition in SQL."""
    select, compiler, converters = _compiled()
    with connection.cursor() as cursor:
        cursor.execute(f"{select} WHERE {condition}", values)
        return [_link_in(row) for row in compiler.apply_converters(cursor.fetchall(), converters)]


@cache
def _compiled() -> tuple[str, Any, Any]:
    columns = Link.objects.values_list(*_LINK_FIELDS, *(f"trace__{name}" for name in _TRACE_FIELDS))
    compiler: Any = columns.query.get_compiler(connection.alias)
    select, _parameters = compiler.as_sql()
    return select, compiler, compiler.get_converters([column[0] for column in compiler.select])


def _link_in(row: list[Any]) -> Link:
    link = Link.from_db(connection.alias, _LINK_FIELDS, row[: len(_LINK_FIELDS)])
    trace = Trace.from_db(connection.alias, _TRACE_FIELDS, row[len(_LINK_FIELDS) :])
    _TRACE_RELATION.set_cached_value(link, None if trace.pk is None else trace)
    return link
