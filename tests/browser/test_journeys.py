"""The anonymous creator's and the member's way through the pages, with and without JavaScript."""

import io
from datetime import UTC, datetime

import pytest
import zxingcpp
from django.contrib.auth.models import Group
from PIL import Image
from playwright.sync_api import expect

from shortener.links.models import Link
from tests.support.members import PASSWORD, current_code, new_member
from tests.support.server import BROWSER
from tests.support.waiting import eventually


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    click(page, "Sign in")


def shorten(page, server, address, slug):
    page.goto(f"{server.url}/")
    page.get_by_label("Long address").fill(address)
    page.get_by_label("Short name").fill(slug)


def decoded(picture):
    return zxingcpp.read_barcode(Image.open(picture).convert("L")).text


def anonymous_journey(page, server, web, slug, has_script):
    shorten(page, server, web.page("/poster", "<h1>Poster</h1>"), slug)
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Expires").fill("2090-07-01T12:00")
    zone = page.get_by_label("Time zone")
    expect(zone).to_have_value("Europe/Vienna" if has_script else "UTC")
    zone.select_option("Europe/Vienna")
    page.get_by_label("Visit limit").fill("5")
    click(page, "Shorten")
    manage_url = page.locator("#manage-url").inner_text()
    assert Link.objects.get(slug=slug).expires_at == datetime(2090, 7, 1, 10, tzinfo=UTC)

    drawn_svg = page.get_by_role("img", name="QR code").screenshot()
    with page.expect_download() as download:
        click(page, "Download PNG", "link")
    short_url = f"{server.url}/{slug}"
    assert decoded(io.BytesIO(drawn_svg)) == decoded(download.value.path()) == short_url

    page.goto(short_url)
    expect(page.get_by_role("heading")).to_have_text("Poster")
    page.goto(manage_url)
    expect(page.get_by_text("4 of 5")).to_be_visible()
    page.get_by_text("Delete this link").click()
    click(page, "Delete for ever")
    expect(page.get_by_text("This link is deleted")).to_be_visible()
    eventually(lambda: server.visit(slug).status == 410)


def member_journey(page, server, web, name, has_script):
    team = Group.objects.create(name=f"Team {name}")
    team.user_set.add(new_member(name))
    typo, right = web.url(f"/mneu-{name}"), web.page("/menu", "<h1>Menu</h1>")
    shorten(page, server, typo, name)
    click(page, "Shorten")
    page.locator("#manage-url").click()
    click(page, "Sign in to claim it", "link")
    sign_in(page, name)
    click(page, "Claim this link")

    page.get_by_text("Change the destination or options").click()
    page.get_by_label("Destination").fill(right)
    page.get_by_label("Tags").fill("print")
    click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Your changes are saved.")
    eventually(lambda: server.visit(name).headers["Location"] == right)

    shorten(page, server, right, "")
    click(page, "Shorten")
    expect(page.locator("#existing")).to_contain_text(f"{server.url}/{name}")
    click(page, "Make a new one anyway")
    click(page, "My links", "link")
    expect(page.locator(".link-list li")).to_have_count(2)
    click(page, "print", "link")
    expect(page.locator(".link-list li")).to_have_count(1)
    if has_script:
        click(page, "Tick all on this page")
    else:
        page.get_by_label(f"Select {name}").check()
    click(page, "Hand over")
    page.get_by_label("Or one of your groups").select_option(team.name)
    click(page, "Hand over")
    expect(page.get_by_role("status")).to_have_text(f"1 link now belongs to {team.name}.")

    click(page, "Account", "link")
    click(page, "API tokens", "link")
    page.get_by_label("Name of the new token").fill("Script")
    click(page, "Create a token")
    token = {"Authorization": f"Bearer {page.locator('#new-token').inner_text()}"}
    assert len(server.request("/api/v1/links", headers=token).json()["items"]) == 2

    click(page, "Account", "link")
    click(page, "Two-factor authentication", "link")
    click(page, "Activate", "link")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    click(page, "Confirm")
    secret = page.get_by_label("Authenticator secret").input_value()
    assert secret in decoded(io.BytesIO(page.get_by_role("img", name="QR code").screenshot()))
    page.get_by_label("Authenticator code").fill(current_code(secret))
    click(page, "Activate")
    recovery_code = page.get_by_label("Unused codes").input_value().split()[0]
    click(page, "Sign out")
    click(page, "My links", "link")
    sign_in(page, name)
    page.get_by_label("Code").fill(recovery_code)
    click(page, "Sign In")

    click(page, "Account", "link")
    click(page, "Delete your account", "link")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    click(page, "Confirm")
    page.get_by_label("Type your username").fill(name)
    click(page, "Delete my account")
    expect(page.get_by_role("status")).to_have_text("Your account is deleted.")
    assert server.request("/api/v1/links", headers=token).status == 401
    page.goto(f"{server.url}/{name}")
    expect(page.get_by_role("heading")).to_have_text("Menu")


@pytest.mark.parametrize(
    "journey", [anonymous_journey, pytest.param(member_journey, marks=pytest.mark.slow)]
)
def test_journey_works_with_and_without_javascript(site, browser, web, journey):
    server = site()
    for name, has_script in (("scripted", True), ("plain", False)):
        options = {"timezone_id": "Europe/Vienna", "color_scheme": "dark", "user_agent": BROWSER}
        with browser.new_context(java_script_enabled=has_script, **options) as context:
            journey(context.new_page(), server, web, name, has_script)


@pytest.mark.slow
def test_bookmarklet_fills_the_form_after_signing_in_at_the_provider(site, page, web, openid):
    variables = {"PLAINLINK_SIGNUP": "provider", "PLAINLINK_CREATE": "members"}
    server = site(**openid.variables, **variables)
    page.goto(f"{server.url}/-/bookmarklet")
    script = page.locator("#bookmarklet").get_attribute("href")
    address = web.page("/news", "<title>Q&amp;A + more</title>") + "?a=1&b=%20#top"
    page.goto(address)
    page.evaluate(script.removeprefix("javascript:"))
    click(page.get_by_role("main"), "Sign in", "link")
    click(page, "Sign in with Campus")
    openid.authorize(page)
    expect(page.get_by_label("Long address")).to_have_value(address)
    expect(page.get_by_label("Title")).to_have_value("Q&A + more")
    click(page, "Shorten")
    expect(page.locator("#short-url")).to_be_visible()
    assert Link.objects.values_list("url", "owner__username").get() == (address, "newcomer")
