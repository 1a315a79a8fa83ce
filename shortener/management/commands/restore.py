import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from shortener.management.base import PlainlinkCommand
from shortener.site.backups import BackupError, restore_backup


class Command(PlainlinkCommand):
    help = "Restore a backup of either database into this one. Stop every node first."
    sets_up_new_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="Or - for standard input.")
        parser.add_argument(
            "--replace", action="store_true", help="Discard the links and accounts that are here."
        )

    def handle(self, *args: Any, file: str, replace: bool, **options: Any) -> None:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            try:
                rows = restore_backup(source, replace=replace)
            except BackupError as error:
                raise CommandError(f"Nothing was restored. {error}") from error
        self.stdout.write(f"Restored {rows:,} rows and the secret key.")
