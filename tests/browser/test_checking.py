"""Checking a link, as someone at a help desk does it."""

import pytest
from playwright.sync_api import expect

from tests.support.waiting import eventually
from tests.support.webserver import WebServer

pytestmark = pytest.mark.parametrize("site", ["/go"], indirect=True)


def check(page, text):
    page.get_by_label("Link to check").fill(text)
    page.get_by_role("button", name="Check", exact=True).click()


def test_back_shows_the_earlier_check_and_no_base_is_left_over(site, page):
    page.goto(f"{site().url}/expand")
    page.get_by_text("Is it a relative reference?").click()
    page.get_by_label("Address of the page").fill("https://example.org/news/")
    check(page, "../sun.jpg")
    expect(page.locator("h1 .site-name")).to_have_text("example.org")
    expect(page.get_by_label("Address of the page")).to_have_value("")
    check(page, "www.paypa1.com/login")
    expect(page.locator("h1 .site-name")).to_have_text("paypa1.com")
    page.go_back()
    expect(page.locator("h1 .site-name")).to_have_text("example.org")


def test_warning_from_a_later_hop_stands_above_the_button_on_a_phone(site, page, web):
    server = site(PLAINLINK_FETCH="127.0.0.1/32,127.0.0.2/32")
    with WebServer("127.0.0.2") as files:
        slug = server.shorten(web.redirect("/", files.page("/setup.exe", "")))
        eventually(lambda: "executable-download" in server.request(f"/{slug}+").text)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"{server.url}/{slug}+")
    button = page.get_by_role("link", name="Go on anyway to 127.0.0.2")
    warning = page.locator("[data-code=executable-download]")
    assert warning.bounding_box()["y"] < button.bounding_box()["y"]
    assert page.title().startswith("This link goes to 127.0.0.2")
