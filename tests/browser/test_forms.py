import pytest
from playwright.sync_api import expect

from shortener.identity.actors import Actor
from shortener.links.models import Link
from tests.support.members import PASSWORD, new_member

PHONE = {"width": 320, "height": 568}


def test_creator_keeps_the_manage_link_and_a_stale_form_loses_nothing(site, page, browser):
    server = site()
    page.goto(f"{server.url}/")
    page.fill("#id_url", "example.org/menu")
    page.context.clear_cookies()
    page.get_by_role("button", name="Shorten").click()
    page.get_by_role("button", name="Send it again").dblclick()
    manage_url = page.inner_text("#manage-url")
    link = Link.objects.get()

    page.click("#preview-url")
    page.go_back()
    page.reload()
    assert page.inner_text("#manage-url") == manage_url
    sent_with_a_visit = page.context.cookies(f"{server.url}/{link.slug}")
    assert "plainlink_manage" not in [cookie["name"] for cookie in sent_with_a_visit]

    with browser.new_context() as stranger:
        theirs = stranger.new_page()
        theirs.goto(page.url)
        assert "/-/manage/" not in theirs.content()


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_error_far_down_a_form_is_in_view_on_a_phone(site, browser, make_link, scripts):
    server, ada = site(), new_member("ada")
    link = make_link(by=Actor(ada))
    with browser.new_context(viewport=PHONE, java_script_enabled=scripts) as context:
        page = context.new_page()

        def refused(button, field, value):
            page.fill(f"#id_{field}", value)
            page.get_by_role("button", name=button, exact=True).click()
            for part in (f"#id_{field}_error", f"#id_{field}"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

        page.goto(f"{server.url}/")
        page.fill("#id_url", "example.org")
        page.click("summary")
        refused("Shorten", "expires_at", "2001-01-01T00:00")

        page.goto(f"{server.url}/-/account/login/?next={server.prefix}/-/links/{link.pk}")
        page.fill("#id_login", "ada")
        page.fill("#id_password", PASSWORD)
        page.press("#id_password", "Enter")
        page.get_by_text("Change the destination or options").click()
        refused("Save", "ended_message", "x" * 501)


def test_mistake_in_folded_options_unfolds_them(site, page):
    page.goto(f"{site().url}/")
    page.click("summary")
    page.fill("#id_max_visits", "0")
    page.click("summary")
    page.get_by_role("button", name="Shorten").click()
    expect(page.locator("#id_max_visits")).to_be_focused()


def test_copy_says_whether_it_worked(site, page):
    page.set_viewport_size(PHONE)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{site().url}/")
    page.fill("#id_url", "example.org/menu")
    page.get_by_role("button", name="Shorten").click()
    address, button = page.inner_text("#short-url"), page.locator("[data-copy=short-url]")
    page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(new Error()) }")

    page.evaluate("() => { document.execCommand = () => false }")
    button.dblclick()
    expect(page.get_by_role("alert")).to_contain_text("did not let us copy")
    expect(button).to_have_text("Copy")
    assert page.evaluate("getSelection().toString()") == address

    page.evaluate("delete document.execCommand")
    button.click()
    expect(button).to_have_text("Copied")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.evaluate("navigator.clipboard.readText()") == address
