from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError, ProgrammingError

from shortener.links.refusals import Refusal


class PlainlinkCommand(BaseCommand):
    """Reports a refusal or an absent database in one line instead of a traceback."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(f"{refusal.message} ({refusal.code})") from refusal
        except (OperationalError, ProgrammingError) as error:
            raise CommandError(
                f"Cannot use the database: {str(error).strip()}\nCheck DATABASE_URL and "
                "PLAINLINK_DATA_DIR. A new database needs `migrate` or `serve` first."
            ) from error
