import json
from argparse import ArgumentParser
from typing import Any

from shortener.checker.expansion import as_json, expand
from shortener.checker.summary import summary
from shortener.identity.actors import OPERATOR
from shortener.management.base import PlainlinkCommand


class Command(PlainlinkCommand):
    help = "Explain where an address really goes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--base", default="", help="The page that a relative URL stands on.")
        parser.add_argument(
            "--follow",
            action="store_true",
            help="Follow redirects. This can spend a one-time link.",
        )
        parser.add_argument("--json", action="store_true", help="Print what the API would answer.")

    def handle(self, *args: Any, url: str, base: str, follow: bool, **options: Any) -> None:
        assessment = expand(url, by=OPERATOR, base=base, follow=follow)
        if options["json"]:
            self.stdout.write(json.dumps(as_json(assessment), indent=2))
        else:
            self.stdout.write(summary(assessment, defang=False))
