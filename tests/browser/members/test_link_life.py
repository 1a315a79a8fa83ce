import pytest
from playwright.sync_api import expect

from tests.support.members import PASSWORD, new_member
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def test_a_link_is_reserved_protected_deleted_and_restored(site, page, web):
    new_member("editor")
    server = site()
    page.goto(f"{server.url}/-/account/login/?next={server.prefix}/")
    page.locator("[name=login]").fill("editor")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()

    def save(label, text):
        if not page.get_by_label("Destination").is_visible():
            page.get_by_text("Change the destination or options").click()
        page.get_by_label(label).fill(text)
        page.get_by_role("button", name="Save").click()

    page.get_by_label("Short name (optional)").fill("fair")
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Only reserve the link").check()
    page.get_by_role("button", name="Shorten").click()
    page.get_by_role("link", name="See its counts or change it").click()
    link_page = page.url
    assert server.visit("fair").status == 404
    first = web.page("/first", "<h1>Fair</h1>")
    save("Destination", first)
    save("Destination", "https://example.org/second")
    page.get_by_role("button", name="Go back to the earlier destination").click()
    save("Password for visitors", "sesame")

    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete").click()
    eventually(lambda: server.visit("fair").status == 410)
    page.goto(link_page)
    page.get_by_role("button", name="Restore this link").click()
    expect(page.get_by_text("The link was restored.")).to_be_visible()

    page.context.clear_cookies()
    page.goto(f"{server.url}/fair")
    page.get_by_label("Password of this link").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the link’s password")
    page.get_by_label("Password of this link").fill("sesame")
    page.keyboard.press("Enter")
    page.wait_for_url(first)
    assert page.context.cookies() == []
