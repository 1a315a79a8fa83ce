import json
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.files import File

from shortener.checker.expansion import message_as_json
from shortener.checker.messages.checking import check_message, parts_of_files
from shortener.checker.summary import message_summary
from shortener.management.base import PlainlinkCommand


class Command(PlainlinkCommand):
    help = "Check every link in a text, a saved mail, a document or a picture of a QR code."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files",
            metavar="FILE",
            nargs="+",
            help="A file, or - for standard input. Several count as one message.",
        )
        parser.add_argument(
            "--format",
            choices=["text", "html", "eml"],
            help="By default, the file's name and content decide.",
        )
        parser.add_argument("--json", action="store_true", help="Print what the API would answer.")

    def handle(self, *args: Any, files: list[str], format: str | None, **options: Any) -> None:
        with ExitStack() as stack:
            opened = [stack.enter_context(_opened(name)) for name in files]
            assessment = check_message(parts_of_files(opened, format or ""))
        if options["json"]:
            self.stdout.write(json.dumps(message_as_json(assessment), indent=2))
        else:
            self.stdout.write(message_summary(assessment))


def _opened(name: str) -> "File[bytes]":
    return File(sys.stdin.buffer if name == "-" else Path(name).open("rb"), name)
