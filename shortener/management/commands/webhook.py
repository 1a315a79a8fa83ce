from argparse import ArgumentParser
from typing import Any

from asgiref.sync import async_to_sync
from django.core.management import CommandError

from shortener.identity.actors import OPERATOR
from shortener.management.base import PlainlinkCommand
from shortener.webhooks import receivers
from shortener.webhooks.models import EventType, Webhook
from shortener.webhooks.queueing import trial_message
from shortener.webhooks.sending import send


class Command(PlainlinkCommand):
    help = "Add, list, test or remove the webhooks that are told what happens to links."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="Add a webhook, and print its signing secret.")
        add.add_argument("url", metavar="URL")
        add.add_argument(
            "--event",
            action="append",
            default=[],
            choices=EventType.values,
            help="Send only this type of event; can be repeated. Default: all.",
        )
        add.add_argument("--text-only", action="store_true", help="Send no field but `text`.")
        add.add_argument(
            "--intranet", action="store_true", help="Let its host name lead to a private network."
        )
        verbs.add_parser("list", help="List the webhooks, and how their deliveries go.")
        for verb, text in [
            ("test", "Send a test message now, and say how it went."),
            ("remove", "Remove a webhook and its undelivered messages."),
        ]:
            verbs.add_parser(verb, help=text).add_argument("number", metavar="NUMBER", type=int)

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        getattr(self, f"handle_{verb}")(options)

    def handle_add(self, options: dict[str, Any]) -> None:
        webhook = Webhook(
            event_types=sorted(set(options["event"])),
            text_only=options["text_only"],
            intranet=options["intranet"],
        )
        secret = receivers.add_webhook(webhook, receivers.clean_url(options["url"]), by=OPERATOR)
        self.stderr.write(f"Added webhook {webhook}. Its secret is shown once.", style_func=str)
        self.stdout.write(secret)

    def handle_list(self, options: dict[str, Any]) -> None:
        for webhook in Webhook.objects.all():
            events = ",".join(webhook.event_types) or "all events"
            counts = "{waiting} waiting, {given_up} given up".format_map(
                receivers.message_counts(webhook)
            )
            self.stdout.write(
                f"{webhook.pk}\t{webhook.origin}\t{events}\t{counts}\t{webhook.state}"
            )

    def handle_test(self, options: dict[str, Any]) -> None:
        if failure := async_to_sync(send)(trial_message(_numbered(options["number"]))):
            raise CommandError(failure.problem)
        self.stdout.write("The receiver took the test message.")

    def handle_remove(self, options: dict[str, Any]) -> None:
        receivers.remove_webhook(_numbered(options["number"]), by=OPERATOR)
        self.stdout.write(f"Removed webhook {options['number']}.")


def _numbered(number: int) -> Webhook:
    if webhook := Webhook.objects.filter(pk=number).first():
        return webhook
    raise CommandError(f"There is no webhook {number}. `webhook list` shows their numbers.")
