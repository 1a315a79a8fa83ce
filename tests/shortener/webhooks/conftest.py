import io

import pytest
from django.core.management import call_command
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from shortener.webhooks.delivery import send_webhook_messages
from shortener.webhooks.models import Webhook, WebhookMessage
from shortener.webhooks.queueing import queue_webhook_messages
from tests.support.webserver import Reply

PATH = "/hook/T0KEN"


def command(*arguments):
    output = io.StringIO()
    call_command("webhook", *arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def run_jobs(*, skip_waits=False):
    queue_webhook_messages()
    if skip_waits:
        WebhookMessage.objects.exclude(due_at=None).update(due_at=timezone.now())
        Webhook.objects.update(free_at=timezone.now())
    send_webhook_messages()


class Receiver:
    """A webhook to a loopback server."""

    def __init__(self, server, *options):
        self.server, self._seen = server, 0
        self.secret = command("add", server.route(PATH, Reply(204)), *options).strip()

    def answer(self, reply):
        self.server.route(PATH, reply)

    def news(self, **options):
        """Run the jobs, and return the new bodies. The specification's library checks each."""
        run_jobs(**options)
        new, self._seen = self.server.requests[self._seen :], len(self.server.requests)
        return [Verifier(self.secret).verify(each.body, dict(each.headers)) for each in new]

    def types(self):
        return [body["type"] for body in self.news()]


@pytest.fixture
def receiver(db, web):
    return Receiver(web)
