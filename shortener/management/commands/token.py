from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from shortener.accounts.tokens import issue_token
from shortener.api.yourls.signatures import issue_signature
from shortener.identity.models import User
from shortener.management.base import PlainlinkCommand


class Command(PlainlinkCommand):
    help = "Print a new API token for an account. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument("--name", default="command line", help="What will use the token.")
        parser.add_argument("--yourls", action="store_true", help="Print a YOURLS signature.")

    def handle(self, *args: Any, username: str, name: str, yourls: bool, **options: Any) -> None:
        user = User.objects.filter(username=username).first() if username.isprintable() else None
        if user is None:
            raise CommandError(f"There is no account named {username!r}.")
        if not user.is_active:
            raise CommandError(f"The account {username!r} is inactive, so no token would work.")
        self.stdout.write((issue_signature if yourls else issue_token)(user, name))
