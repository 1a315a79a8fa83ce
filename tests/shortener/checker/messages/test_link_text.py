"""What a link's text says, before and after the link is followed."""

import pytest

from shortener.checker.messages.link_text import link_text_mismatch
from shortener.fetcher import Hop, Outcome, Trace
from shortener.preview.assessment import assess
from shortener.tracing.shown_traces import ShownTrace
from urlcore import parse

COUNTER = "https://club.us1.list-manage.com/track/click?u=1&id=2"


def about_text(text, link, hops=None):
    mismatch = link_text_mismatch(assess(link), [parse(f"https://{text}")])
    trace = None
    if hops is not None:
        way = [link, *(f"https://{each}" for each in hops)]
        trace = ShownTrace(Trace(tuple(Hop(url, 200, "redirect") for url in way), Outcome.ARRIVED))
    findings = mismatch.added_to(assess(link, trace=trace)).findings
    return next((each for each in findings if each.code == "link-text-mismatch"), None)


@pytest.mark.parametrize("link", [COUNTER, "https://aka.ms/a", "https://eu.mimecast.com/s/a"])
def test_brand_as_the_text_of_a_click_counter_is_a_warning_to_follow_it(db, link):
    finding = about_text("microsoft.com", link)
    assert finding.level == "warning"
    assert "Follow it" in finding.message


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("p\u0430ypal.com", COUNTER),
        ("paypal.com", "https://bit.ly/a"),
        ("paypal.com", "https://club.us1.list-manage.com/subscribe"),
        ("paypal.com", "https://list-manage.com.example.net/track/click"),
    ],
)
def test_nothing_else_shares_the_click_counters_excuse(db, text, link):
    assert about_text(text, link).level == "danger"


@pytest.mark.parametrize(
    ("text", "hops", "level"),
    [
        ("facebook.com", ["www.facebook.com/club"], None),
        ("facebook.com", ["bit.ly/a", "facebook.com/club"], None),
        ("example.org", ["example.org/"], None),
        ("twitter.com", ["twitter.com/club", "x.com/club"], None),
        ("facebook.com", ["example.net/"], "danger"),
        ("facebook.com", ["facebook.com/out", "example.net/"], "danger"),
        ("facebook.com", ["example.net/", "facebook.com/"], "warning"),
        ("facebook.com", ["bit.ly/a"], "warning"),
        ("facebook.com", [], "warning"),
        ("example.org", ["example.net/"], "warning"),
    ],
)
def test_following_a_click_counter_settles_its_text(db, text, hops, level):
    finding = about_text(text, COUNTER, hops)
    assert (finding and finding.level) == level


def test_another_site_cannot_clear_itself_by_sending_us_to_the_brand(db):
    assert about_text("paypal.com", "https://example.net/", ["paypal.com/"]).level == "danger"
