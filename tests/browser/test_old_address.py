"""Plainlink under /go on an organisation's host, with an alias beside it."""

import pytest
from playwright.sync_api import expect

from tests.browser.watch import Watch
from tests.support.proxy import Proxy

PASSWORD = "a long phrase 7"


@pytest.fixture
def alias():
    with Proxy() as proxy:
        yield proxy


@pytest.fixture(
    params=[False, pytest.param(True, marks=pytest.mark.slow)],
    ids=["prefix kept", "prefix stripped"],
)
def host(request, live, alias, page):
    with Proxy("/go", strips=request.param) as proxy:
        proxy.page("/news", "<h1>Campus news</h1>")
        proxy.backend = alias.backend = live(
            PLAINLINK_URL=proxy.url("/go"),
            PLAINLINK_ALIASES=alias.url(""),
            PLAINLINK_INTRANET="on",
        )
        yield proxy


def shorten(page, address, slug):
    page.get_by_label("Long address").fill(address)
    page.get_by_label("Short name").fill(slug)
    page.get_by_role("button", name="Shorten").click()


def test_visitor_and_administrator_work_through_the_proxy_and_the_alias(
    host, alias, page, django_user_model
):
    django_user_model.objects.create_superuser("operator", password=PASSWORD)
    watch = Watch()
    watch.prefixes = {host.port: "/go", alias.port: ""}
    watch.attach(page.context)
    # Another Django site on the same host has set its cookies for all of it.
    theirs = {"sessionid": "s" * 32, "csrftoken": "c" * 32}
    page.context.add_cookies(
        [{"name": name, "value": value, "url": host.url()} for name, value in theirs.items()]
    )

    for form, slug in [(host.url("/go"), "gopher"), (alias.url(), "news")]:
        page.goto(form)
        shorten(page, host.url("/news"), slug)
        expect(page.locator("#short-url")).to_have_text(host.url(f"/go/{slug}"))

    page.goto(host.url("/go/admin"))
    page.locator("[name=login], [name=username]").fill("operator")
    page.locator("[type=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(host.url("/go/admin/"))
    page.goto(host.url("/go/admin/shortener/link/"))
    page.locator("#searchbar").fill(alias.url("/gopher"))
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    expect(page.locator("#result_list")).to_contain_text("gopher")
    # An action without a selection leaves a message, which Django would put in a cookie for /.
    page.locator("select[name=action]").select_option("block")
    with page.expect_response(lambda response: response.request.method == "POST") as posted:
        page.get_by_role("button", name="Go").click()
    assert posted.value.status == 302
    assert all("Path=/go;" in cookie for cookie in posted.value.header_values("set-cookie"))
    expect(page.locator(".messagelist")).to_be_visible()
    outside = page.context.cookies(host.url("/news"))
    assert {cookie["name"]: cookie["value"] for cookie in outside} == theirs
    assert watch.faults == []

    for preview in (host.url("/go/gopher+"), alias.url("/gopher+")):
        page.goto(preview)
        page.locator("#go").click()
        expect(page.get_by_role("heading")).to_have_text("Campus news")
