"""One rule for old and new links: what we learn later counts as if we had always known it."""

import pytest

from shortener.identity.actors import OPERATOR
from shortener.links.judging import rejudging
from shortener.links.judging.rejudging import rejudge_after_migrating, rejudge_links
from shortener.links.models import CarriedHost, Link, Rejudging, Stop
from shortener.moderation import decisions, queue
from shortener.moderation.undo import undo
from tests.shortener.moderation.steps import add_rule, only, status
from tests.shortener.preview.test_assessment import carrying, traced, wrapped

pytestmark = pytest.mark.django_db

IMITATION = "https://uni-beisp1el.de/"


@pytest.fixture
def protect(settings):
    def change(*sites):
        settings.PLAINLINK_PROTECTED_SITES = frozenset(sites)
        rejudge_links()

    return change


def test_new_protected_site_warns_old_links_until_it_is_removed(make_link, protect, monkeypatch):
    monkeypatch.setattr(rejudging, "LINKS_AT_ONCE", 2)
    links = [make_link(), traced(make_link(), IMITATION), make_link(IMITATION)]
    protect()
    assert [status(link) for link in links] == ["active"] * 3
    protect("uni-beispiel.de")
    assert [status(link) for link in links] == ["active", "warned", "warned"]
    assert set(queue.waiting("warned")) == set(links[1:])
    assert Rejudging.objects.get().done_up_to is None
    protect()
    assert [status(link) for link in links] == ["active"] * 3
    assert not queue.waiting().exists()


def test_approved_link_warns_of_a_later_finding_and_does_not_stop(make_link, protect):
    add_rule("*", "review")
    link = make_link(IMITATION)
    decisions.approve(only(link), by=OPERATOR)
    protect("uni-beispiel.de")
    assert (status(link), list(queue.waiting("warned"))) == ("warned", [link])
    entry = decisions.approve(only(link), by=OPERATOR)
    assert (traced(link).status, list(queue.waiting())) == ("active", [])
    undo(entry, by=OPERATOR)
    assert status(link) == "warned"
    protect()
    assert status(link) == "active"


def test_pass_leaves_links_alone_that_are_up_to_date(make_link, protect):
    traced(make_link(wrapped("https://paypal-login.com/")), carrying("https://a.example/"))
    before = list(Link.objects.values()), list(Stop.objects.values())
    protect()
    assert (list(Link.objects.values()), list(Stop.objects.values())) == before


def test_rules_reach_what_an_earlier_release_did_not_store(make_link):
    bad, good = (f"https://{name}.example/" for name in ("bad", "good"))
    links = [make_link(form(address)) for address in (bad, good) for form in (wrapped, carrying)]
    Stop.objects.all().delete()
    CarriedHost.objects.all().delete()
    Rejudging.objects.all().delete()
    Link.objects.update(final_site="")
    add_rule("bad.example")
    rejudge_links()
    assert [status(link) for link in links] == ["blocked", "warned", "active", "active"]
    assert only(links[2]).get().final_site == "good.example"
    add_rule("good.example")
    assert [status(link) for link in links[2:]] == ["blocked", "warned"]


def test_imported_danger_lasts_until_our_own_trace(make_link, protect):
    link = make_link()
    Link.objects.update(dangers="lookalike-host:hop.example")
    protect()
    assert status(link) == "warned"
    assert traced(link).status == "active"


def test_large_site_has_its_marked_links_judged_by_migrate_and_the_rest_later(
    make_link, monkeypatch
):
    monkeypatch.setattr(rejudging, "SECONDS_IN_MIGRATE", 0)
    links = [make_link("https://paypal-login.com/") for _ in range(3)]
    decisions.approve(only(links[0]), by=OPERATOR)
    for link, marks in zip(links, ["imitated-brand:?", "flagged:?", ""], strict=True):
        only(link).update(dangers=marks)
    Rejudging.objects.all().delete()
    rejudge_after_migrating()
    assert [status(link) for link in links] == ["active", "warned", "active"]
    rejudge_links()
    assert [status(link) for link in links] == ["active", "warned", "warned"]
    assert set(Link.objects.values_list("dangers")) == {("imitated-brand:paypal-login.com",)}
    assert traced(links[0], "https://mircosoft.com/").status == "warned"
