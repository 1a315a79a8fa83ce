"""A page that hides from checkers, as a member and a moderator come to see it."""

import pytest
from django.contrib.auth.models import Group
from django.test import Client
from playwright.sync_api import expect

from shortener.fetcher import Reach
from shortener.links.models import BrowserVisit
from tests.shortener.moderation.steps import report
from tests.support.browser_program import SECRET, browser_program
from tests.support.waiting import eventually
from tests.support.webserver import Reply, WebServer

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("site", ["/go"], indirect=True)]
BOTH = "127.0.0.1/32,127.0.0.2/32"


def test_cloaked_page_is_pictured(site, page, web, chromium, tmp_path, member, make_link, settings):
    settings.PLAINLINK_INTRANET = True
    member.is_staff = True
    member.save()
    member.groups.add(Group.objects.get(name="Moderators"))
    (client := Client()).force_login(member)
    flags = ["--chromium", chromium, "--watch-seconds", "0.5"]
    with WebServer("127.0.0.2") as bank, browser_program(tmp_path, *flags, reach=BOTH) as program:
        settings.PLAINLINK_BROWSER, settings.PLAINLINK_BROWSER_SECRET = program, SECRET
        settings.PLAINLINK_FETCH = Reach.parse(BOTH)
        server = site(
            PLAINLINK_FETCH=BOTH, PLAINLINK_BROWSER=program, PLAINLINK_BROWSER_SECRET=SECRET
        )
        form = (
            "<body bgcolor=lightblue><h1>Your bank</h1><input placeholder=PIN><button>Go</button>"
        )
        limited = make_link(bank.page("/", f"<title>Bank</title>{form}"), max_visits=1)

        def cloak(request):
            is_checker = "bot" in request.headers["User-Agent"]
            on = f"<script>location = '{server.url}/{limited.slug}'</script>"
            return Reply(200, {"Content-Type": "text/html"}, "Recipes" if is_checker else on)

        url = web.route("/", cloak)
        session = {"name": "plainlink_sessionid", "value": client.session.session_key}
        page.context.add_cookies([session | {"url": server.url}])
        page.goto(f"{server.url}/expand?url={url}")
        page.get_by_role("button", name="Open it in our browser").click()
        expect(page.locator("[data-code=browser-ends-elsewhere]")).to_contain_text("127.0.0.2")
        picture = page.get_by_alt_text("browser ended")
        expect(picture).to_have_js_property("naturalWidth", 640)

        link = make_link(url)
        report(link)
        eventually(BrowserVisit.objects.filter(link=link).exclude(pictured_at=None).exists)
        page.goto(f"{server.url}/admin/")
        expect(picture).to_have_js_property("naturalWidth", 640)
        page.goto(f"{server.url}/{link.slug}+")
        expect(page.locator("h1 .site-name")).to_have_text("127.0.0.2")
        expect(picture).to_have_count(0)
    limited.refresh_from_db()
    assert limited.visits_left == 1
