"""Newer checks put existing links in the queue, and change nothing else about them."""

import pytest
from django.utils import timezone

from shortener.fetcher import Hop, Outcome, Trace
from shortener.identity.actors import OPERATOR
from shortener.links import rejudging
from shortener.links.change import change_link
from shortener.links.models import FLAGGED, Link, Rejudging, Stop
from shortener.links.owners.needs_attention import in_trouble
from shortener.links.rejudging import rejudge_links
from shortener.moderation import decisions
from shortener.moderation.undo import undo
from shortener.preview.rechecks import record_trace
from tests.shortener.moderation.steps import add_rule
from tests.shortener.preview.test_verdict import traced, wrapped

pytestmark = pytest.mark.django_db

IMITATION = "https://uni-beisp1el.de/"
LOOKALIKE = "https://xn--pypal-4ve.com/"


@pytest.fixture
def protect(settings):
    return lambda: setattr(settings, "PLAINLINK_PROTECTED_SITES", frozenset({"uni-beispiel.de"}))


def state(link):
    """Its status, and whether it is flagged for the queue."""
    link = Link.objects.get(pk=link.pk)
    assert link.is_flagged == Link.objects.filter(FLAGGED, pk=link.pk).exists()
    return link.status, link.is_flagged


def from_the_last_release(link):
    Link.objects.filter(pk=link.pk).update(trace_rules=0)
    return link


def test_new_protected_site_flags_old_links_and_warns_new_ones(make_link, protect, monkeypatch):
    monkeypatch.setattr(rejudging, "LINKS_AT_ONCE", 2)
    honest, hop, direct = make_link(), traced(make_link(), IMITATION), make_link(IMITATION)
    rejudge_links()
    assert not Link.objects.filter(FLAGGED).exists()
    protect()
    rejudge_links()
    assert [state(link) for link in (honest, hop, direct, make_link(IMITATION))] == [
        ("active", False),
        ("active", True),
        ("active", True),
        ("warned", False),
    ]
    assert list(Link.objects.filter(in_trouble(), FLAGGED)) == []
    assert Rejudging.objects.get().done_up_to is None


def test_flag_ends_no_approval_and_a_later_approval_ends_the_flag(make_link, protect):
    link = make_link(IMITATION)
    approved_at = decisions.approve(Link.objects.all(), by=OPERATOR, singly=True).at
    protect()
    rejudge_links()
    assert (state(link), Link.objects.get().approved_at) == (("active", True), approved_at)
    entry = decisions.approve(Link.objects.all(), by=OPERATOR, singly=True)
    assert state(traced(link)) == ("active", False)
    undo(entry, by=OPERATOR)
    assert state(link) == ("active", True)


def test_trace_that_comes_before_the_pass_only_flags_too(make_link, protect):
    link = traced(make_link(), IMITATION)
    protect()
    assert state(traced(link, IMITATION)) == ("active", True)
    assert state(traced(link, IMITATION)) == ("active", True)
    assert state(traced(link, LOOKALIKE))[0] == "warned"


def test_edit_is_judged_by_todays_checks(make_link, protect):
    link = make_link(IMITATION)
    protect()
    rejudge_links()
    change_link(link, by=OPERATOR, title="Menu")
    assert state(link) == ("active", True)
    change_link(link, by=OPERATOR, url=f"{IMITATION}login")
    assert state(link) == ("warned", False)


def test_newly_known_wrapper_is_flagged_if_blocked_and_else_obeys_later_rules(make_link):
    bad, good = make_link(wrapped("https://bad.example/")), make_link(wrapped("https://a.example/"))
    # This is what a release that did not know the wrapper has stored.
    Stop.objects.all().delete()
    Link.objects.update(final_site="")
    add_rule("bad.example")
    rejudge_links()
    assert (state(traced(bad)), state(good)) == (("active", True), ("active", False))
    assert Link.objects.get(pk=good.pk).final_site == "a.example"
    add_rule("a.example")
    assert state(good)[0] == "blocked"


@pytest.mark.parametrize("further", [LOOKALIKE, "https://bad.example/"])
def test_first_trace_by_new_rules_is_the_baseline(make_link, client, further):
    add_rule("bad.example")
    link = from_the_last_release(traced(make_link()))
    Link.objects.update(approved_at=timezone.now())
    assert "did not yet check whether" in client.get(link.preview_url).text
    for _trace in range(2):
        link = traced(link, further)
        assert (state(link), link.site_changed_at) == (("active", True), None)
        assert link.approved_at
    page = client.get(link.preview_url).text
    assert "may be a trick" in page
    assert "final site has changed" not in page
    assert traced(link, "https://third.example/").site_changed_at


@pytest.mark.parametrize(
    ("status", "outcome", "reason"),
    [
        (None, Outcome.UNREACHABLE, "timeout"),
        (None, Outcome.UNREACHABLE, "dns"),
        (429, Outcome.ARRIVED, ""),
    ],
)
def test_baseline_waits_until_a_page_is_read(make_link, status, outcome, reason):
    link = from_the_last_release(traced(make_link()))
    record_trace(Link.objects.get(), Trace((Hop(link.url, status, "start"),), outcome, reason))
    link = traced(link, "https://further.example/")
    assert (state(link), link.site_changed_at) == (("active", False), None)


def test_baseline_lifts_no_block(make_link):
    add_rule("bad.example")
    link = from_the_last_release(traced(make_link(), "https://bad.example/?visit=1"))
    assert state(traced(link, "https://bad.example/?visit=2")) == ("blocked", False)


def test_later_rule_reaches_an_excused_address(make_link):
    add_rule("bad.example", "review")
    link = traced(from_the_last_release(make_link()), "https://bad.example/")
    add_rule("other.example")
    assert state(link) == ("active", True)
    add_rule("bad.example")
    assert state(link)[0] == "blocked"


def test_edit_and_a_failed_trace_do_not_shed_an_excused_address(make_link):
    add_rule("bad.example")
    link = traced(from_the_last_release(make_link()), "https://bad.example/")
    change_link(link, by=OPERATOR, url=f"{link.url}?a")
    assert state(traced(link, obstacle="server-error"))[0] == "blocked"
