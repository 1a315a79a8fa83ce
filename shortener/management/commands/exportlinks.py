import io
import os
import stat
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from shortener.identity.actors import OPERATOR
from shortener.links.filtering import links_on
from shortener.links.models import Link
from shortener.management.base import PlainlinkCommand
from shortener.transfer.exporting import CONTENT_TYPES, export_links


class Command(PlainlinkCommand):
    help = "Write every link, deleted ones too, to standard output as UTF-8."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(CONTENT_TYPES), default="csv")
        parser.add_argument("--domain", default="*", metavar="HOST", help="Default: all domains.")

    def handle(self, *args: Any, format: str, domain: str, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        # The export holds password hashes, and a shell creates a file that everyone may read. The
        # output may also be no file at all, or another account's.
        with suppress(OSError):
            if stat.S_ISREG(os.fstat(self.stdout.fileno()).st_mode):
                os.fchmod(self.stdout.fileno(), 0o600)
        for piece in export_links(
            links_on(domain, Link.objects.all(), OPERATOR), format, with_notes=True
        ):
            self.stdout.write(piece, ending="")
