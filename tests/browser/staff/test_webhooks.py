import pytest
from django.contrib.auth import get_user_model
from playwright.sync_api import expect
from standardwebhooks import Webhook as Verifier

from shortener.webhooks.models import Webhook
from tests.support.waiting import eventually
from tests.support.webserver import Reply


@pytest.mark.slow
def test_an_administrator_adds_a_webhook_and_sees_its_test_message_fail(site, page, web):
    server = site()
    get_user_model().objects.create_superuser("admin", password="a long phrase")
    page.goto(f"{server.url}/admin/shortener/webhook/add/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("a long phrase")
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Address").fill(web.route("/hook", Reply(410)))
    page.get_by_label("link.blocked").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("code.secret")).to_be_visible()
    page.reload()
    secret = page.locator("code.secret").inner_text()

    page.get_by_role("link", name="All webhooks").click()
    page.locator(".action-select").check()
    page.locator("select[name=action]").select_option(label="Send a test message")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("A test message is queued")).to_be_visible()
    eventually(
        lambda: (
            not Webhook.objects.get().active and Webhook.objects.get().messages.filter(due_at=None)
        )
    )
    Verifier(secret).verify(web.requests[0].body, dict(web.requests[0].headers))
    page.reload()
    page.get_by_role("link", name="0 waiting, 1 given up").click()
    expect(page.get_by_text("The receiver answered 410.")).to_be_visible()
