import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from shortener.identity.actors import OPERATOR
from shortener.management.base import PlainlinkCommand
from shortener.transfer import jobs, undoing
from shortener.transfer.models import ImportJob


class Command(PlainlinkCommand):
    help = "Take back an import, but keep what was used or judged here. Shows the counts first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, help="The number that importlinks printed.")
        parser.add_argument("--yes", action="store_true", help="Do not ask.")

    def handle(self, *args: Any, number: int, yes: bool, **options: Any) -> None:
        job = ImportJob.objects.filter(pk=number).first()
        if job is None or not undoing.can_undo(job):
            raise CommandError(f"There is no import {number} that can be undone now.")
        self.stdout.write("\n".join([f"Undoing “{job}”.", *undoing.forecast(job)]))
        if not (yes or (sys.stdin.isatty() and input("Type yes to undo it: ").strip() == "yes")):
            raise CommandError("Nothing was undone. Add --yes if you mean it.")
        undoing.request_undo(job, OPERATOR)
        jobs.run_imports(pk=number)
        job.refresh_from_db()
        if job.state == ImportJob.State.UNDONE:
            self.stdout.write(job.report.partition("\n\n")[0])
        else:
            self.stdout.write("The server is undoing it. See Imports in the admin.")
