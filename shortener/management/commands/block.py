from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

import urlcore
from shortener.accounts.actors import OPERATOR
from shortener.links.lookup import find_link, slug_in
from shortener.links.models import Link
from shortener.management.base import PlainlinkCommand
from shortener.moderation import decisions


class Command(PlainlinkCommand):
    help = "Block a link."
    decide = staticmethod(decisions.block)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="A slug or a short link.")
        parser.add_argument("--reason", default="", help="For the audit trail.")

    def handle(self, *args: Any, slug: str, reason: str, **options: Any) -> None:
        link = find_link(slug_in(slug))
        if link is None:
            raise CommandError(f"There is no link {urlcore.visible(slug)}.")
        self.decide(Link.objects.filter(pk=link.pk), by=OPERATOR, reason=reason)
        link.refresh_from_db()
        self.stdout.write(f"{link.short_url} is {link.status}.")
