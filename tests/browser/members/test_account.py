import re

import pytest
from django.contrib.auth.models import Group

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


@pytest.mark.slow
def test_forms_left_open_undo_nothing_and_a_reload_makes_no_second_token(site, page):
    anna, team = new_member("anna"), Group.objects.create(name="Press")
    boss = new_member("boss", is_staff=True, is_superuser=True)
    server = site()
    page.goto(f"{server.url}/admin/shortener/user/{anna.pk}/change/")
    page.get_by_label("Username").fill("boss")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("First name").fill("Anna")
    anna.email = "new@example.org"
    anna.save()
    team.user_set.add(anna)
    page.locator("[name=_save]").click()
    page.get_by_text("was changed successfully").wait_for()
    anna.refresh_from_db()
    assert (anna.first_name, anna.email, anna.groups.get()) == ("Anna", "new@example.org", team)

    page.goto(f"{server.url}/admin/auth/group/{team.pk}/change/")
    team.user_set.add(boss)
    page.locator("#id_name").fill("Press office")
    page.locator("[name=_save]").click()
    page.get_by_text("was changed successfully").wait_for()
    assert set(Group.objects.get(name="Press office").user_set.all()) == {anna, boss}

    page.goto(f"{server.url}/-/account/tokens")
    page.get_by_label("Name of the new token").fill("script")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.reload()
    assert boss.api_tokens.count() == 1
