import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from tests.support.members import PASSWORD, new_member
from tests.support.qr_pictures import photo, saved

MESSAGE = """Your account is locked. Sign in at www.paypal.com<https://login.example.net/a>
> More at example.org/help
"""


@pytest.mark.slow
def test_help_desk_checks_a_message_and_a_photo_and_blocks_the_site(site, page):
    server = site()
    new_member("ann", is_staff=True).groups.add(Group.objects.get(name="Moderators"))
    page.goto(f"{server.url}/admin/")
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"{server.url}/expand")
    page.get_by_label("Link to check").fill(MESSAGE)
    # Bytes after a JPEG's end make it as large as a phone's photo.
    picture = saved(photo("https://example.com/menu"), "JPEG") + bytes(5_000_000)
    file = {"name": "IMG_1.jpg", "mimeType": "image/jpeg", "buffer": picture}
    page.get_by_label("picture of a QR code").set_input_files(file)
    page.get_by_role("button", name="Check", exact=True).click()
    sites = page.locator(".checked-links .site-name")
    expect(sites).to_have_text(["example.net", "example.org", "example.com"])
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert Axe().run(page).response["violations"] == []

    page.get_by_role("button", name="Explain this address").last.click()
    expect(page.locator("h1 .site-name")).to_have_text("example.com")
    page.go_back()
    page.get_by_role("button", name="Explain this address").first.click()
    expect(page.locator("[data-code=link-text-mismatch]")).to_contain_text("paypal.com")
    expect(page.get_by_label("Link to check")).to_have_value("")
    page.go_back()
    page.get_by_role("button", name="Block example.net").click()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("Saved the rule")).to_be_visible()

    page.goto(f"{server.url}/expand")
    page.get_by_label("Link to check").fill("example.net")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.danger")).to_contain_text("have blocked an address")
