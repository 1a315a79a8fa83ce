from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.clicks.models import DailyClicks, ReferrerClicks
from shortener.identity.actors import Actor
from shortener.links.models import Link
from tests.support.members import PASSWORD, new_member
from tests.support.waiting import eventually
from tests.support.webserver import Reply


def sign_in(page, address):
    page.goto(address)
    page.get_by_label("Username").fill("anna")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


@pytest.mark.slow
def test_member_reads_a_campaigns_clicks_and_checks_a_broken_link(
    site, page, make_link, web, settings
):
    settings.PLAINLINK_INTRANET = True
    anna, today = Actor(new_member("anna")), timezone.localdate()
    link = make_link(web.route("/", Reply(500)), by=anna, slug="poster", tags=["print"])
    for ago in range(1, 500, 3):
        day = today - timedelta(days=ago)
        DailyClicks.objects.create(link=link, day=day, clicks=ago % 50, bot_clicks=2)
        ReferrerClicks.objects.create(link=link, day=day, site="news.example", clicks=1)
    server = site(PLAINLINK_FETCH="127.0.0.1/32")
    sign_in(page, f"{server.url}/-/links?tag=print")
    page.get_by_role("link", name="Clicks on these links").click()
    assert page.get_by_label("Tag").input_value() == "print"
    assert page.get_by_label("Last day").input_value() == str(today)
    page.get_by_label("First day").fill(str(today - timedelta(days=600)))
    page.get_by_role("button", name="Show").click()
    page.get_by_role("img", name="Chart of visits by month").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert f"\nposter,{server.url}/poster," in download.value.path().read_text()

    eventually(lambda: Link.objects.filter(trace__isnull=False).exists())
    page.get_by_role("link", name="poster").click()
    page.get_by_role("button", name="Check again").click()
    eventually(lambda: link.events.filter(action="broken").exists())
    page.reload()
    page.get_by_text("This link seems to be broken").wait_for()
    page.goto(f"{server.url}/-/links?status=trouble")
    page.get_by_text("Checked a moment ago: server error").wait_for()
    page.get_by_role("link", name="poster").click()
    web.page("/", "")
    page.get_by_role("button", name="Check again").click()
    eventually(lambda: link.events.filter(action="mended").exists())
    page.reload()
    page.get_by_text("Checked a moment ago: the page answered").wait_for()
