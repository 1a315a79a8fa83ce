import re

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError
from standardwebhooks import Webhook as Verifier

from shortener.links.models import AuditEntry
from shortener.webhooks.models import Webhook, WebhookMessage
from tests.shortener.webhooks.conftest import PATH, Receiver, command, run_jobs
from tests.support.waiting import eventually
from tests.support.webserver import Reply

LIST = "/admin/shortener/webhook/"


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("127.0.0.1/hook", "whole address"),
        ("ftp://127.0.0.1/", "whole address"),
        ("http://a:b@127.0.0.1/", "password"),
        ("http://224.0.0.1/", "neither"),
        ("http://127.0.0.1/" + "a" * 2000, "2,000"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(db, address, cause):
    with pytest.raises(CommandError, match=cause):
        command("add", address)


def test_an_address_is_added_once_and_removed_once(receiver):
    number = Webhook.objects.get().pk
    with pytest.raises(CommandError, match="already"):
        command("add", receiver.server.url(PATH))
    command("remove", number)
    with pytest.raises(CommandError, match="no webhook"):
        command("remove", number)
    assert [each.action for each in AuditEntry.objects.order_by("pk")] == [
        *("add-webhook", "remove-webhook")
    ]


def test_an_administrator_adds_tests_revives_and_deletes_a_webhook(admin_client, web):
    page = admin_client.post(f"{LIST}add/", {"url": web.route(PATH, Reply(410))}, follow=True)
    secret = re.search(r"whsec_[^<]+", page.text)[0]
    number = Webhook.objects.get().pk

    def act(action):
        admin_client.post(LIST, {"action": action, "_selected_action": number})
        run_jobs(skip_waits=True)

    act("send_test")
    given_up = admin_client.get(f"/admin/shortener/webhookmessage/?webhook__id__exact={number}")
    assert "Given up" in given_up.text
    assert "T0KEN" not in admin_client.get(f"{LIST}{number}/change/").text
    web.route(PATH, Reply(200))
    admin_client.post(f"{LIST}{number}/change/", {"active": "on", "intranet": "on"})
    act("retry")
    _refused, taken = web.requests
    assert Verifier(secret).verify(taken.body, dict(taken.headers))["type"] == "webhook.test"
    assert "Working." in admin_client.get(LIST).text
    admin_client.post(f"{LIST}{number}/delete/", {"post": "yes"})
    assert not Webhook.objects.exists()


def test_no_right_short_of_an_administrators_reaches_webhooks(client, member):
    member.is_staff = True
    member.save()
    member.user_permissions.set(Permission.objects.all())
    client.force_login(member)
    for path in (LIST, f"{LIST}add/?new=1", "/admin/shortener/webhookmessage/"):
        assert client.get(path).status_code == 403


@pytest.mark.slow
def test_a_running_server_sends_by_itself(live, web):
    receiver = Receiver(web)
    live().shorten("https://example.org/")
    eventually(lambda: web.requests and not WebhookMessage.objects.exists())
    assert receiver.types() == ["link.created"]
