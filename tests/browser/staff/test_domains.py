"""A second short domain, from the administrator who adds it to the visitor who follows a link."""

import pytest
from playwright.sync_api import expect

from tests.support.members import PASSWORD, new_member
from tests.support.waiting import eventually


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "/go"])
def test_domain_is_added_chosen_previewed_and_followed(live, page, web, prefix):
    new_member("operator", is_staff=True, is_superuser=True)
    server = live(prefix=prefix, PLAINLINK_INTRANET="on")
    second = f"http://localhost:{server.port}"

    page.goto(f"{server.url}/admin/shortener/domain/add/")
    page.locator("[name=login], [name=username]").fill("operator")
    page.locator("[type=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Address:", exact=True).fill(second)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    eventually(lambda: server.request("/", headers={"Host": "localhost"}).status == 302)

    page.goto(f"{server.url}/")
    page.get_by_label("Long address").fill(web.url("/vpn"))
    page.get_by_label("Short domain").select_option("localhost")
    page.get_by_label("Short name").fill("it/vpn")
    page.get_by_role("button", name="Shorten").click()
    expect(page.locator("#short-url")).to_have_text(f"{second}/it/vpn")
    eventually(lambda: page.locator(".qr-image").evaluate("image => image.naturalWidth"))

    page.locator("#preview-url").click()
    page.locator("#go").click()
    expect(page).to_have_url(web.url("/vpn"))
    page.go_back()
    page.get_by_role("link", name="Shorten", exact=True).click()
    expect(page).to_have_url(f"{server.url}/-/")
    assert not page.context.cookies(f"{second}{prefix}/")
