from playwright.sync_api import expect

from shortener.identity.actors import Actor

MIDDLES = """items => items.map(item => item.getBoundingClientRect())
    .filter(box => box.height).map(box => box.top + box.height / 2)"""


def assert_one_row(page):
    for width in (1100, 740, 560, 320):
        page.set_viewport_size({"width": width, "height": 700})
        middles = page.locator("header a, header button").evaluate_all(MIDDLES)
        assert max(middles) - min(middles) < 4
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_navigation_is_one_row_and_my_links_copies_a_link(
    site, browser, admin_client, admin_user, make_link, settings
):
    server = site(prefix="")
    for slug in ("first", "second"):
        make_link(by=Actor(admin_user), slug=slug)
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(locale="de", permissions=permissions) as context:
        page = context.new_page()
        page.goto(f"{server.url}/")
        assert_one_row(page)
        expect(page.get_by_role("link", name="Anmelden")).to_be_visible()

        name = settings.SESSION_COOKIE_NAME
        session = {"name": name, "value": admin_client.cookies[name].value, "url": server.url}
        context.add_cookies([session])
        page.reload()
        assert_one_row(page)
        page.get_by_role("button", name="Menü").click()
        page.get_by_role("link", name="Meine Links").click()
        row = page.get_by_role("listitem").filter(has_text="first")
        row.get_by_role("button", name="Kopieren").click()
        expect(row.get_by_role("button")).to_have_text("Kopiert")
        assert page.evaluate("navigator.clipboard.readText()") == f"{server.url}/first"
