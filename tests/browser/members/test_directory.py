from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from playwright.sync_api import expect

from shortener.identity.models import User
from tests.support.members import PASSWORD, bearer, new_member


@pytest.mark.slow
def test_linked_group_makes_a_moderator_whose_lapsed_token_a_button_renews(
    site, page, browser, openid
):
    new_member("boss", is_staff=True, is_superuser=True)
    moderators = Group.objects.get(name="Moderators")
    server = site(
        **openid.variables,
        PLAINLINK_SIGNUP="provider",
        PLAINLINK_OIDC_GROUPS_CLAIM="realm_access.roles",
        PLAINLINK_OIDC_TOKEN_DAYS="30",
    )
    page.goto(f"{server.url}/admin/auth/group/{moderators.pk}/change/")
    page.get_by_label("Username").fill("boss")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Directory values").fill("abuse-desk\n/staff/security")
    page.locator("[name=_continue]").click()
    page.get_by_text("was changed successfully").wait_for()
    page.locator("[name=_save]").click()
    expect(page.get_by_role("cell", name="abuse-desk; /staff/security")).to_be_visible()

    openid.claims["realm_access"] = {"roles": ["abuse-desk"]}
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/-/account/tokens")
        page.get_by_role("button", name="Sign in with Campus").click()
        openid.authorize(page)
        expect(page.locator("#lapse")).to_contain_text("will stop working on")
        headers = bearer(moderators.user_set.get())

        User.objects.update(
            provider_sign_in_at=timezone.now() - timedelta(days=31), tokens_lapse_at=timezone.now()
        )
        assert server.request("/api/v1/links", headers=headers).status == 401
        page.reload()
        expect(page.locator("#lapse")).to_contain_text("stopped working on")
        openid.claims["realm_access"] = {"roles": []}
        page.get_by_role("button", name="Sign in with Campus").click()
        openid.authorize(page)
        expect(page.locator("#lapse")).to_contain_text("will stop working on")
    assert server.request("/api/v1/links", headers=headers).status == 200
    assert not moderators.user_set.exists()
