import io
import sys
from argparse import ArgumentParser
from typing import Any

from shortener.links.models import Link
from shortener.management.base import PlainlinkCommand
from shortener.transfer.exporting import CONTENT_TYPES, export_links


class Command(PlainlinkCommand):
    help = "Write every link, deleted ones too, to standard output as UTF-8."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(CONTENT_TYPES), default="csv")

    def handle(self, *args: Any, format: str, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for piece in export_links(Link.objects.all(), format, with_notes=True):
            self.stdout.write(piece, ending="")
