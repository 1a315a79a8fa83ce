"""Only for `plainlink help`. `site/cli.py` starts the browser, before any settings are loaded."""

from typing import Any

from django.core.management import BaseCommand, CommandError

from shortener.browser.command import parser


class Command(BaseCommand):
    requires_system_checks = []

    def print_help(self, prog_name: str, subcommand: str) -> None:
        parser().print_help()

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError("Start it as `plainlink browser`, so that it loads no secrets.")
