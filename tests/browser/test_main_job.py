import re

import pytest
from playwright.sync_api import expect

from tests.support.waiting import eventually


@pytest.mark.parametrize("site", ["", pytest.param("/go", marks=pytest.mark.slow)], indirect=True)
def test_newcomer_shortens_previews_follows_and_blocks(site, page, web):
    destination = web.page("/report", "<h1>Annual report</h1>")
    server = site(preloaded=False)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(server.url)
    page.get_by_label("Long address").fill(f" <{destination}> ")
    page.get_by_label("Short name").fill("report")
    page.get_by_role("button", name="Shorten").click()
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{server.url}/report"

    page.get_by_role("link", name=f"{server.url}/report+").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("127.0.0.1")
    page.get_by_role("link", name="Go on").click()
    expect(page.get_by_role("heading")).to_have_text("Annual report")
    page.goto(f"{server.url}/report")
    assert page.url == destination

    page.goto(re.search(r"http\S+/-/setup/\S+", server.log.read_text())[0])
    page.get_by_label("Username").fill("operator")
    for field in page.locator("[type=password]").all():
        field.fill("a long phrase 7")
    page.get_by_role("button", name="Create the account").click()
    page.goto(f"{server.url}/admin/shortener/link/")
    page.locator(".action-select").check()
    page.locator("select[name=action]").select_option("block")
    page.get_by_role("button", name="Go").click()
    page.get_by_label("Reason").fill("Only a test")
    page.get_by_role("button", name="Block").click()
    expect(page.locator(".messagelist")).to_contain_text("Blocked 1")

    eventually(lambda: server.visit("report").status == 410)
    page.goto(f"{server.url}/report")
    expect(page.get_by_role("heading", level=1)).to_have_text("This link is blocked")
