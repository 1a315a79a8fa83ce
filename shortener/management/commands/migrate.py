from typing import Any

from django.core.management.commands import migrate

from shortener.core.migrating import changing_schema, require_database
from shortener.management.base import one_line_errors


class Command(migrate.Command):
    """Django's command, made safe to run on several nodes at once."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with one_line_errors():
            require_database()
            with changing_schema():
                return super().execute(*args, **options)
