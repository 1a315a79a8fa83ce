import pytest
from django.conf import settings
from playwright.sync_api import expect


@pytest.mark.slow
def test_member_makes_uses_and_revokes_a_signature(site, page, client, member):
    server = site()
    client.force_login(member)
    session = client.cookies[settings.SESSION_COOKIE_NAME].value
    name = "plainlink_sessionid" if server.prefix else "sessionid"
    page.context.add_cookies([{"name": name, "value": session, "url": f"{server.url}/"}])

    page.goto(f"{server.url}/-/yourls")
    expect(page.locator("main")).to_contain_text(f"{server.url}/yourls-api.php")
    page.get_by_label("Name").fill("Blog")
    page.get_by_role("button", name="Add signature").click()
    signature = page.locator("#signature").inner_text()
    call = f"/yourls-api.php?signature={signature}&format=simple&action=shorturl&url=example.org"
    assert server.request(f"{call}&keyword=blog").text == f"{server.url}/blog"

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("You have none.")).to_be_visible()
    assert server.request(call).status == 403

    page.go_back()
    expect(page.get_by_text("You have none.")).to_be_visible()
    assert signature not in page.content()
