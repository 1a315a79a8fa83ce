"""axe looks at every public and member page, in both themes, on a narrow screen."""

from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import Group
from django.utils import timezone

from shortener.clicks.models import ClickTotal, DailyClicks, ReferrerClicks
from shortener.identity.actors import Actor
from shortener.links.models import Link, Trace
from tests.support.members import PASSWORD, current_code, new_member
from tests.support.ports import free_port

AXE = Axe()
VIOLATIONS = """async options =>
    (await axe.run({...options, resultTypes: ["violations"], preload: false})).violations"""
# A theme changes colours alone, so the second pass runs the rules that look at them.
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


class Inspector:
    def __init__(self, page, server):
        self.page, self.server, self.faults = page, server, []
        page.set_viewport_size({"width": 360, "height": 800})

    def visit(self, path, status=200):
        assert self.page.goto(self.server.url + path).status == status, path
        self.look()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.look()

    def look(self):
        page = self.page
        page.wait_for_load_state()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            self.faults.append(f"{page.url} scrolls sideways")
        page.evaluate(AXE.axe_script)
        for theme, options in THEMES.items():
            page.emulate_media(color_scheme=theme)
            self.faults += [
                f"{page.url} ({theme}): {found['id']} at {found['nodes'][0]['html'][:150]}"
                for found in page.evaluate(VIOLATIONS, options)
                if found["impact"] in ("serious", "critical")
            ]


@pytest.fixture
def inspector(site, page, openid):
    server = site(
        prefix="",
        PLAINLINK_SIGNUP="open",
        PLAINLINK_MAIL_URL=f"smtp://127.0.0.1:{free_port()}",
        **openid.variables,
    )
    return Inspector(page, server)


@pytest.fixture
def owner(transactional_db, make_link):
    user, now = new_member("owner"), timezone.now()
    team = Group.objects.create(name="Press office")
    team.user_set.add(user)
    options = {"title": "Annual report", "tags": ["print", "2026"], "max_visits": 900}
    link = make_link("www.müller.example/Grüße?utm_source=x", Actor(user), slug="open", **options)
    ClickTotal.objects.create(link=link, clicks=45, bot_clicks=3)
    for age in range(10):
        day = timezone.localdate() - timedelta(days=age)
        DailyClicks.objects.create(link=link, day=day, clicks=age, bot_clicks=age % 2)
    ReferrerClicks.objects.create(link=link, day=day, site="example.net", clicks=4)
    hops = [{"url": link.url, "status": 404, "via": "start"}]
    Trace.objects.create(link=link, checked_at=now, hops=hops, outcome="arrived", gone_since=now)
    make_link("https://exаmple.com/login", Actor(user), slug="warned", group=team)
    for slug, facts in {
        "blocked": {"blocked_at": now},
        "pending": {"review_reason": "new"},
        "expired": {"expires_at": now},
        "deleted": {"deleted_at": now},
    }.items():
        Link.objects.filter(pk=make_link(by=Actor(user), slug=slug).pk).update(**facts)
    return user


# Neither the path prefix nor the database makes a difference to axe.
pytestmark = [
    pytest.mark.parametrize("site", [""], indirect=True),
    pytest.mark.database_independent,
]


def test_main_pages_have_no_serious_violation(inspector, owner):
    inspector.visit("/?url=example.org/page")
    inspector.press("Shorten")
    inspector.visit("/open+")
    inspector.visit("/-/account/login/")
    assert not inspector.faults, "\n".join(inspector.faults)


@pytest.mark.slow
def test_public_pages_have_no_serious_violation(inspector, owner):
    page = inspector.page
    inspector.visit("/")
    inspector.press("Shorten")
    page.get_by_label("Long address").fill("https://exаmple.com/?utm_source=x")
    inspector.press("Shorten")
    page.locator("#manage-url").click()
    inspector.look()
    for path, status in {
        "/open+": 200,
        "/warned": 200,
        "/pending": 403,
        "/blocked": 410,
        "/expired": 410,
        "/deleted": 410,
        "/unknown": 404,
        "/-/nothing": 404,
        "/expand": 200,
        "/expand?url=hxxps://user:pw@a.exаmple[.]com:8443/a/../b.exe?x=1%26y=2%23top": 200,
        "/expand?url=../c&base=https://example.org/a/b": 200,
        "/expand?url=javascript:alert(1)": 200,
        "/-/report/open": 200,
        "/-/reported": 200,
        "/-/appeal/blocked": 200,
        "/-/appealed": 200,
        "/-/privacy": 200,
        "/-/bookmarklet": 200,
        "/api/v1/docs": 200,
        "/-/account/login/": 200,
        "/-/account/signup/": 200,
        "/-/account/inactive/": 200,
        "/-/account/password/reset/": 200,
        "/-/account/password/reset/done/": 200,
        "/-/account/password/reset/key/1-wrong/": 200,
        "/-/account/oidc/sso/login/": 200,
        "/-/account/provider/login/error/": 401,
    }.items():
        inspector.visit(path, status)
    assert not inspector.faults, "\n".join(inspector.faults)


@pytest.mark.slow
def test_member_pages_have_no_serious_violation(inspector, owner):
    page = inspector.page
    address = EmailAddress.objects.create(user=owner, email=owner.email)

    def sign_in():
        page.goto(f"{inspector.server.url}/-/links")
        page.get_by_label("Username").fill("owner")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/login/" not in url)
        inspector.look()

    sign_in()
    page.get_by_label("The whole list").check()
    inspector.press("Hand over")
    inspector.visit("/-/links/upload")
    page.get_by_label("Or paste a list").fill("example.org/listed\njavascript:alert(1)")
    inspector.press("Check the rows")
    inspector.visit(f"/-/links/{Link.objects.get(slug='open').pk}")
    inspector.press("Delete")
    inspector.visit("/?url=example.org/page")
    inspector.press("Shorten")
    inspector.visit("/-/account/tokens")
    page.get_by_label("Name of the new token").fill("Newsletter")
    inspector.press("Create a token")
    inspector.visit("/-/account/reauthenticate/")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Confirm").click()
    inspector.visit("/-/yourls")
    for name in ("", "email/", "password/change/", "provider/", "logout/", "delete"):
        inspector.visit(f"/-/account/{name}")
    inspector.visit(f"/-/account/confirm-email/{EmailConfirmationHMAC(address).key}/")
    inspector.visit("/-/account/2fa/totp/activate/")
    secret = page.get_by_label("Authenticator secret").input_value()
    page.get_by_label("Authenticator code").fill(current_code(secret))
    inspector.press("Activate")
    for name in ("", "totp/deactivate/", "recovery-codes/generate/", "reauthenticate/"):
        inspector.visit(f"/-/account/2fa/{name}")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in()
    assert page.url.endswith("/2fa/authenticate/")
    assert not inspector.faults, "\n".join(inspector.faults)


@pytest.mark.slow
def test_inspector_notices_a_fault(inspector):
    inspector.page.set_content("<input>")
    inspector.look()
    assert any("label at <input>" in fault for fault in inspector.faults)
