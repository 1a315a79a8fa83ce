import re

from tests.support.mailserver import MailServer
from tests.support.members import PASSWORD, new_member
from tests.support.waiting import eventually


def test_new_address_passes_the_password_prompt_and_is_confirmed_by_mail(site, page):
    anna = new_member("anna")
    with MailServer() as smtp:
        server = site(PLAINLINK_MAIL_URL=f"smtp://127.0.0.1:{smtp.port}")
        page.goto(f"{server.url}/-/account/email/")
        page.get_by_label("Username").fill("anna")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("New e-mail address").fill("new@example.org")
        page.get_by_role("button", name="Change the address").click()
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Confirm").click()
        page.get_by_text("new@example.org is not confirmed yet").wait_for()
        assert page.locator(".lead").inner_text() == anna.email
        eventually(lambda: smtp.received)
    page.goto(re.search(r"http\S+/confirm-email/\S+", smtp.received[0].get_content())[0])
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("You have confirmed new@example.org").wait_for()
    anna.refresh_from_db()
    assert anna.email == "new@example.org"
