"""One assessment for the whole chain, the same wherever it is shown."""

import re
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from shortener.core.refusals import Refusal
from shortener.fetcher import Hop, Outcome, Trace
from shortener.identity.actors import OPERATOR
from shortener.links.change import change_link, delete_link
from shortener.links.models import Link
from shortener.tracing.rechecks import record_trace, trace_due_links
from tests.shortener.moderation.steps import add_rule
from tests.support.webserver import Reply

pytestmark = pytest.mark.django_db


def wrapped(address):
    return f"https://www.google.com/url?q={quote(address, safe='')}"


def carrying(address):
    return f"https://ads.example.com/click?dest={quote(address, safe='')}"


def traced(link, *addresses, **details):
    hops = [Hop(link.url, 302, "start"), *(Hop(each, 302, "redirect") for each in addresses)]
    hops[-1] = Hop(hops[-1].url, 200, hops[-1].via)
    record_trace(Link.objects.get(pk=link.pk), Trace(tuple(hops), Outcome.ARRIVED, **details))
    return Link.objects.get(pk=link.pk)


def codes(answer):
    return [finding["code"] for finding in answer["findings"]]


@pytest.fixture
def explain(client):
    def call(url, **more):
        return client.post("/api/v1/expand", {"url": url, **more}, "application/json").json()

    return call


def test_headline_button_and_title_name_the_site_where_the_link_ends(make_link, client):
    link = traced(make_link("https://first.example/"), "https://www.last.example/page")
    page = LexborHTMLParser(client.get(link.preview_url).text)
    assert page.css_first("h1 .site-name").text() == "last.example"
    assert "by way of first.example" in page.css_first("h1").text()
    assert page.css_first("#go").text() == "Go on to last.example"
    assert page.css_first("title").text().startswith("This link goes to last.example")


def test_warnings_from_later_hops_stand_once_above_the_button(make_link, client):
    hops = ["http://b.example/a.exe", "http://c.example/invoice.pdf.exe"]
    page = client.get(traced(make_link("http://a.example/"), *hops).preview_url).text
    assert re.findall(r'data-code="([^"]+)"', page) == ["executable-download", "unencrypted"]
    assert page.count("which can run programs") == 1
    assert page.index("executable-download") < page.index('id="go"')
    assert "nothing unusual" not in page
    assert 'id="go" class="button quiet"' in page


def test_preview_gives_no_all_clear_where_we_could_not_see_further(make_link, client):
    link = make_link()
    assert "nothing unusual" in client.get(traced(link).preview_url).text
    page = client.get(traced(link, obstacle="bot-wall").preview_url).text
    assert page.index("We could not see further") < page.index('id="go"')
    assert not re.search("nothing unusual|It ends at|to its end", page)


def test_preview_keeps_what_an_earlier_trace_found_behind_a_wall(make_link, client):
    link = traced(make_link(), "https://xn--pypal-4ve.com/")
    link = traced(link, obstacle="bot-wall")
    page = client.get(link.preview_url).text
    assert (link.status, 'data-code="lookalike-host"' in page) == ("warned", True)


@pytest.mark.parametrize(
    ("address", "level"),
    [
        ("https://example.org/", "none"),
        ("http://example.org/", "note"),
        (carrying("https://example.org/"), "note"),
        ("https://example.org/a.exe", "warning"),
        (carrying("https://pаypal.com/"), "warning"),
        (wrapped("https://pаypal.com/"), "danger"),
    ],
)
def test_level_is_the_worst_in_the_chain(explain, address, level):
    answer = explain(address)
    assert (answer["level"], answer["complete"]) == (level, False)


def test_wrapped_address_gets_every_check(explain):
    answer = explain(wrapped("https://example.org/setup.exe"))
    assert {"wrapped-link", "executable-download"} <= set(codes(answer))
    assert (answer["carried"], answer["final_url"]) == ([], "https://example.org/setup.exe")


def test_our_own_short_link_is_judged_by_its_trace_too(make_link, explain):
    link = traced(make_link(), "https://files.example/setup.exe")
    answer = explain(link.short_url)
    assert (answer["level"], answer["final_url"]) == ("warning", "https://files.example/setup.exe")


def test_blocked_short_link_gives_away_nothing_of_its_chain(make_link, explain):
    link = traced(make_link(), "https://files.example/setup.exe")
    add_rule("files.example")
    answer = explain(link.short_url)
    assert answer["level"] == "danger"
    assert not re.search(r"files|example\W+org", str(answer))


def test_followed_link_is_complete_only_at_an_ordinary_page(explain, loopback, web):
    assert explain(web.page("/", "<title>Menu</title>"), follow=True)["complete"] is True
    answer = explain(web.page("/down", "", 503), follow=True)
    assert (answer["outcome"], answer["complete"]) == ("arrived", False)
    assert "could not see further" in answer["summary"]


def test_download_is_named_and_judged_everywhere(make_link, client, explain, loopback, web):
    headers = {"Content-Disposition": 'attachment; filename="invoice.pdf.exe"'}
    link = make_link(web.route("/doc", Reply(200, headers, "MZ")))
    trace_due_links()
    answer = explain(link.url, follow=True)
    assert answer["download"]["name"] == "invoice.pdf.exe"
    for text in (answer["summary"], client.get(link.preview_url).text):
        assert "invoice.pdf.exe" in text
        assert "executable-download" in text


@pytest.mark.parametrize(
    "address",
    [
        wrapped("https://www.evil.example/a?next=http://other.net/"),
        carrying("https://www.paypal.com.evil.example/"),
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__evil.com_a&d=x",
        "https://ann.lee:geheim@pаypal.com/",
        "https://bücher.example。com/?a=ftp://192.0.2.7/",
        "mailto:someone@example.org",
    ],
)
def test_summary_has_every_finding_and_nothing_to_click(explain, address):
    answer = explain(address)
    summary = answer["summary"]
    assert all(f"({code})" in summary for code in codes(answer))
    assert "Final site" in summary
    assert not re.search(r"https?(:|%3A)|ftp:|mailto:|geheim", summary)
    assert not re.search(r"\w[.。](com|net|org|example)|\d\.\d", summary)


def test_allow_rule_exempts_our_own_name_on_a_platform(explain, settings):
    settings.PLAINLINK_PROTECTED_SITES = frozenset({"uni-beispiel.de"})
    address = "https://uni-beispiel.zoom.us/j/1"
    add_rule("*", "allow")
    assert "protected-name" in codes(explain(address))
    add_rule("uni-beispiel.zoom.us", "allow")
    assert "protected-name" not in codes(explain(address))


def test_carrying_a_blocked_address_warns_an_old_link_and_holds_a_new_one(make_link, explain):
    address = carrying("https://bad.example/")
    earlier, edited = make_link(address), make_link()
    add_rule("bad.example")
    assert Link.objects.get(pk=earlier.pk).status == "warned"
    assert make_link(address).status == "pending"
    assert change_link(edited, by=OPERATOR, url=address).status == "pending"
    assert change_link(edited, by=OPERATOR, url="https://example.org/").status == "active"
    answer = explain(address)
    assert (answer["level"], answer["block_notice"]) == ("warning", None)
    assert answer["carried"] == ["https://bad.example/"]


def test_rule_for_everything_holds_no_carried_address(make_link):
    add_rule("example.com", "allow")
    add_rule("*")
    assert make_link(carrying("https://elsewhere.example/")).status == "active"


def test_headline_does_not_vouch_for_the_site_in_a_damaged_wrapper(client):
    cut = "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fexample.org%2"
    assert "It seems to go to" in client.post("/expand", {"url": cut}).text


def test_translation_of_our_page_can_be_shortened_but_not_of_a_short_link(make_link):
    assert make_link("https://short-example.translate.goog/-/privacy?_x_tr_tl=de").works
    with pytest.raises(Refusal, match="leads back"):
        make_link("https://short-example.translate.goog/menu?_x_tr_tl=de")


def test_stored_trace_ends_at_our_own_link_once_that_is_deleted(make_link, client, explain):
    inner = make_link("https://hidden.example/doc?key=abc")
    outer = traced(make_link(), inner.short_url, inner.url, title="Hidden title")
    assert "hidden.example" in client.get(outer.preview_url).text
    delete_link(inner, by=OPERATOR)
    assert not re.search(r"hidden\.example|Hidden", client.get(outer.preview_url).text)
    assert "hidden" not in str(explain(outer.short_url))
