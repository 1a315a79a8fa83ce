from argparse import ArgumentParser
from itertools import islice
from typing import Any

from django.core.management import CommandError, call_command

from shortener.database.migration_lock import has_table, migration_lock, schema_transaction
from shortener.management.base import PlainlinkCommand
from shortener.site.secret_key import check
from shortener.site.secret_key.key_file import key_place
from shortener.site.secret_key.models import SecretKeyRecord
from shortener.site.secret_key.protected_rows import PROTECTED, Protected

ROWS_A_QUERY = 500


class Command(PlainlinkCommand):
    help = "Go on after the secret key was lost: use this node's key, or a new one."
    sets_up_new_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--yes", action="store_true", help="Do it. Without this, only say what it would end."
        )

    def handle(self, *args: Any, yes: bool, **options: Any) -> None:
        check.stop_checking()
        try:
            check.require_right_key()
        except check.WrongKey:
            pass
        else:
            raise CommandError("This node's secret key fits the database, so nothing was reset.")
        self.stdout.write("A new key deletes what only the lost one can read:")
        for kind in PROTECTED:
            self.stdout.write(f"- {_describe(kind)}")
        self.stdout.write(
            "Links in mails that were already sent, such as password resets, stop working. "
            "Short links, manage links, accounts, passwords and API tokens stay."
        )
        if not yes:
            raise CommandError("Nothing was changed. To go on, stop every node and add --yes.")
        with migration_lock() as confirm_lock, schema_transaction(confirm_lock):
            if has_table(SecretKeyRecord):
                SecretKeyRecord.objects.all().delete()
            call_command("migrate", verbosity=0, interactive=False, trust_key=True)
            for kind in PROTECTED:
                for rows in _unreadable(kind):
                    rows.delete()
        self.stdout.write(f"Done. Give every node the secret key in {key_place()}.")


def _unreadable(kind: Protected) -> list[Any]:
    """The rows that our key does not open, as querysets of a size that any database takes."""
    ids = (pk for pk, opens in kind.try_key() if not opens)
    batches = iter(lambda: list(islice(ids, ROWS_A_QUERY)), [])
    return [kind.model._base_manager.filter(pk__in=batch) for batch in batches]


def _describe(kind: Protected) -> str:
    values = [
        value
        for rows in _unreadable(kind)
        for value in rows.values_list(kind.named_by or "pk", flat=True)
    ]
    if not values:
        return f"{kind.name}: none."
    names = f" ({', '.join(sorted(set(values)))})" if kind.named_by else ""
    return f"{kind.name}: {len(values):,}{names}. {kind.consequence}"
