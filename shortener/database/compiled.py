"""Queries that run for nearly every request. Django takes longer to compile than to run them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models.sql.compiler import SQLCompiler

from shortener.core.library_internals import require_internals

M = TypeVar("M", bound=models.Model)

require_internals("Django", SQLCompiler, "as_sql", "get_converters", "apply_converters")


class CompiledSelect(Generic[M]):
    """Like `model.objects.select_related(related)`, but compiled once and filtered in SQL."""

    def __init__(self, model: type[M], related: str = "") -> None:
        self._model, self._related = model, related

    def where(self, condition: str, values: Sequence[Any]) -> list[M]:
        select, compiler, converters = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(f"{select} WHERE {condition}", values)
            return list(map(self._read, compiler.apply_converters(cursor.fetchall(), converters)))

    @cached_property
    def _relation(self) -> Any:
        return self._model._meta.get_field(self._related) if self._related else None

    @cached_property
    def _columns(self) -> tuple[list[str], list[str]]:
        own = self._model._meta.concrete_fields
        others = self._relation.related_model._meta.concrete_fields if self._relation else []
        return [field.attname for field in own], [field.attname for field in others]

    @cached_property
    def _compiled(self) -> tuple[str, Any, Any]:
        own, others = self._columns
        names = [*own, *(f"{self._related}__{name}" for name in others)]
        query = self._model._base_manager.order_by().values_list(*names).query
        compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        select, _values = compiler.as_sql()
        return select, compiler, compiler.get_converters([column[0] for column in compiler.select])

    def _read(self, row: list[Any]) -> M:
        own, others = self._columns
        found = self._model.from_db(DEFAULT_DB_ALIAS, own, row[: len(own)])
        if self._relation:
            other = self._relation.related_model.from_db(DEFAULT_DB_ALIAS, others, row[len(own) :])
            self._relation.set_cached_value(found, None if other.pk is None else other)
        return found
