from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, ProgrammingError, connection

from shortener import __version__
from shortener.core.refusals import Refusal
from shortener.database.migration_lock import database_is_new, require_database


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise CommandError(f"{refusal.message} ({refusal.code})") from refusal
    except (OperationalError, ProgrammingError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        place = "DATABASE_URL" if connection.vendor == "postgresql" else "PLAINLINK_DATA_DIR"
        advice = f"Check {place}"
        if isinstance(error, ProgrammingError) or reason.startswith("no such"):
            advice = "After an upgrade, run `migrate` or `serve` first"
        raise CommandError(f"Cannot use the database: {reason}. {advice}.") from error
    except BrokenPipeError:
        raise SystemExit(1) from None
    except OSError as error:
        raise CommandError(str(error)) from error


class PlainlinkCommand(BaseCommand):
    """Reports a refusal or an absent database in one line instead of a traceback."""

    requires_system_checks = []
    sets_up_new_database = True

    def get_version(self) -> str:
        return __version__

    def execute(self, *args: Any, **options: Any) -> Any:
        with one_line_errors():
            require_database()
            if self.sets_up_new_database and database_is_new():
                self.stderr.write("Setting up a new database.", style_func=str)
                call_command("migrate", verbosity=0, interactive=False)
            return super().execute(*args, **options)
