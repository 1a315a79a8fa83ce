from getpass import getuser
from typing import Any

from django.contrib.auth.management.commands import changepassword

from shortener.identity.actors import OPERATOR
from shortener.identity.models import User
from shortener.links import audit


class Command(changepassword.Command):
    help = "Reset an account's password. This ends its sessions, API tokens and YOURLS signatures."

    def handle(self, *args: Any, **options: Any) -> str | None:
        result = super().handle(*args, **options)
        user = User.objects.get(username=options["username"] or getuser())
        user.revoke_tokens()
        audit.record(OPERATOR, "reset-password", subject=f"member {user.pk}")
        return result
