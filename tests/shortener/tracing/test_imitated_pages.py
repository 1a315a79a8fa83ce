"""What a page asks for, and whom it claims to be, counts for a link like any other finding."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from shortener.identity.actors import OPERATOR
from shortener.links.judging.rejudging import rejudge_links
from shortener.links.models import Link
from shortener.moderation import decisions
from shortener.preview.assessment import assess_link
from shortener.tracing.rechecks import trace_due_links
from tests.shortener.moderation.steps import add_rule, only, status

pytestmark = pytest.mark.usefixtures("loopback")

FORM = "<form><input type=password></form>"
COPY = f"<title>PayPal: Log in</title>{FORM}"


def retraced(link):
    decisions.force_trace(only(link), by=OPERATOR)
    trace_due_links()
    return Link.objects.get(pk=link.pk)


def codes(link):
    return {each.code for each in assess_link(Link.objects.get(pk=link.pk)).findings}


@pytest.fixture
def copy(make_link, web):
    return retraced(make_link(web.page("/", COPY)))


def test_copy_warns_and_its_evidence_is_shown_everywhere(copy, client, admin_client):
    assert copy.status == "warned"
    call_command("expand", copy.url, "--follow", stdout=(output := StringIO()))
    question = {"url": copy.url, "follow": True}
    answer = client.post("/api/v1/expand", question, "application/json").json()
    for text in (
        client.get(copy.short_url).text,
        client.post("/expand", question).text,
        admin_client.get(reverse("admin:shortener_link_change", args=[copy.pk])).text,
        output.getvalue(),
        answer["findings"][0]["message"],
        answer["summary"],
    ):
        assert "Its title is “PayPal: Log in”." in text
    assert "presents itself as paypal[.]com" in answer["summary"]
    assert "Note (asks-for-secret)" in answer["summary"]


def test_ordinary_sign_in_page_is_only_noted(make_link, web):
    link = retraced(make_link(web.page("/", FORM)))
    assert link.status == "active"
    assert codes(link) & {"asks-for-secret", "imitated-page"} == {"asks-for-secret"}


def test_approval_outlasts_the_next_trace(copy):
    decisions.approve(only(copy), by=OPERATOR)
    assert retraced(copy).status == "active"


def test_allow_rule_clears_it_without_a_request(copy, web):
    add_rule("127.0.0.1", "allow")
    assert (status(copy), "imitated-page" in codes(copy), web.targets) == ("active", False, ["/"])


def test_changed_settings_apply_without_a_request(make_link, web, settings):
    link = retraced(make_link(web.page("/", f"<title>Universität Beispiel</title>{FORM}")))
    assert link.status == "active"
    settings.PLAINLINK_PROTECTED_SITES = frozenset({"uni-beispiel.de"})
    rejudge_links()
    assert status(link) == "warned"
    settings.PLAINLINK_OIDC_ISSUER = web.url("/realms/uni")
    rejudge_links()
    assert (status(link), web.targets) == ("active", ["/"])


def test_only_a_trace_that_sees_another_page_clears_it(copy, web):
    web.page("/", "Later", status=503)
    assert retraced(copy).status == "warned"
    assert "imitated-page" in codes(copy)
    web.page("/", FORM)
    assert retraced(copy).status == "active"


def test_behind_a_password_it_quotes_nothing_of_the_page(make_link, web, client):
    page = COPY.replace("<form>", "<form action=https://collector.example/>")
    link = retraced(make_link(web.page("/hidden", page), password="open sesame"))
    answer = client.post("/api/v1/expand", {"url": link.short_url}, "application/json")
    for text in (client.get(link.preview_url).text, answer.text):
        assert "poses as another site" in text
        assert "paypal" not in text.lower()
        assert "/hidden" not in text
        assert "collector" not in text


def test_what_the_page_says_stays_text(make_link, web, client, admin_client):
    icon = "<link rel=icon href=https://www.paypal.com/favicon.ico>"
    title = "<title>PayPal | <img src=x> %s \u202e\0 and a few more words</title>"
    link = retraced(make_link(web.page("/", icon + title + FORM)))
    for response in (
        client.get(link.preview_url),
        client.post("/expand", {"url": link.url, "follow": True}),
        admin_client.get(reverse("admin:shortener_link_change", args=[link.pk])),
    ):
        assert "Its title is “PayPal | &lt;img src=x&gt; %s" in response.text
        assert "<img src=x>" not in response.text
        assert "\u202e" not in response.text
