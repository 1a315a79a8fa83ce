"""Restoring a deleted link, and its history."""

import re

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from shortener import fetcher
from shortener.accounts.deletion import delete_account
from shortener.identity.actors import OPERATOR, Actor
from shortener.links import history
from shortener.links.access.handover import hand_over
from shortener.links.access.manage_links import issue_secret
from shortener.links.change import change_link, delete_link
from shortener.links.models import Link, Trace
from shortener.moderation import decisions, queue, reports, rules
from shortener.moderation.targets import rule_for
from shortener.tracing.jobs import prune_traces
from shortener.tracing.rechecks import record_trace
from tests.support.members import new_member


@pytest.fixture
def link(make_link, owner):
    return make_link(by=owner, slug="menu", tags=["print"])


def restore(api, **more):
    return api("patch", "links/menu", {"deleted": False}, **more)


def test_a_link_comes_back_as_it_was(link, api, client):
    before = api("get", "links/menu").json()
    for _twice in range(2):
        api("delete", "links/menu")
    assert "never" not in client.get("/menu").text
    assert api("patch", "links/menu", {"title": "New"}).status_code == 410
    assert [restore(api).json(), restore(api).json()] == [before, before]
    assert client.get("/menu").status_code == 302
    assert Link.objects.get().trace_due_at
    assert api("patch", "links/menu", {"deleted": True}).json()["code"] == "invalid-deleted"


def test_any_member_of_its_group_restores_it_from_its_page(make_link, member, signed_in):
    team, other = Group.objects.create(name="Team"), new_member("other")
    team.user_set.set([member, other])
    link = make_link(by=Actor(other), group=team)
    delete_link(link, by=Actor(other))
    assert "Restore this link" in signed_in.get(f"/-/links/{link.pk}").text
    signed_in.post(f"/-/links/{link.pk}/restore")
    assert Link.objects.get().status == "active"


@pytest.mark.parametrize("how", ["moderator", "moderator afterwards", "manage link", "earlier"])
def test_other_deletions_stay_final(link, owner, moderator, api, client, signed_in, how):
    if how == "earlier":
        Link.objects.update(deleted_at=timezone.now())
    if how == "moderator afterwards":
        delete_link(link, by=owner)
    if how == "manage link":
        Link.objects.update(owner=None, made_anonymously=True)
        delete_link(link, by=Actor(manage_secret=issue_secret(Link.objects.get())))
        hand_over(Link.objects.all(), owner.user, by=OPERATOR)
    elif how != "earlier":
        delete_link(link, by=Actor(moderator))
    delete_link(link, by=owner)
    assert restore(api).status_code == 410
    assert "never lead anywhere else" in client.get("/menu").text
    assert "Restore this link" not in signed_in.get(f"/-/links/{link.pk}").text


def test_deleting_the_account_makes_its_deletions_final(link, owner, member):
    delete_link(link, by=owner)
    delete_account(member, by=owner)
    assert not Link.objects.get().restorable


def test_no_stranger_administrator_or_suspended_owner_can_restore(link, owner, member, api):
    delete_link(link, by=owner)
    decisions.suspend(member, by=OPERATOR)
    for user in (new_member("other"), new_member("admin", is_superuser=True), member):
        assert restore(api, user=user).status_code in (401, 403)
    assert Link.objects.get().status == "deleted"


def test_it_keeps_its_reports_and_findings_and_meets_newer_rules(link, owner, api):
    hops = (
        fetcher.Hop(link.url, 302, "start"),
        fetcher.Hop("https://раураl.com/", 200, "redirect"),
    )
    record_trace(link, fetcher.Trace(hops, "arrived"))
    reports.report({link.pk}, "spam", "", by=Actor())
    delete_link(link, by=owner)
    prune_traces()
    assert restore(api).json()["status"] == "warned"
    assert Trace.objects.exists()
    assert queue.waiting("reported").exists()
    delete_link(link, by=owner)
    rules.add_rules([rule_for("example.org", "block")], by=OPERATOR, reason="")
    assert restore(api).json()["status"] == "blocked"


def test_it_meets_the_checks_that_passed_it_over_while_it_was_deleted(
    make_link, owner, api, settings
):
    delete_link(make_link("https://examp1ebank.com/", by=owner, slug="menu"), by=owner)
    settings.PLAINLINK_PROTECTED_SITES = frozenset({"examplebank.com"})
    assert restore(api).json()["status"] == "warned"


def test_a_destination_that_is_no_longer_accepted_must_be_replaced(
    make_link, owner, signed_in, settings
):
    link = make_link("http://example.org/", by=owner)
    delete_link(link, by=owner)
    settings.PLAINLINK_SCHEMES = frozenset({"https"})
    assert "needs a new destination" in signed_in.post(f"/-/links/{link.pk}/restore").text
    assert Link.objects.get().status == "deleted"
    signed_in.post(f"/-/links/{link.pk}/restore", {"url": "https://example.org/"})
    assert Link.objects.get().status == "active"


def test_history_names_members_but_no_moderator_report_or_note(
    link, owner, moderator, api, signed_in
):
    change_link(link, by=owner, title="Lunch", password="sesame")
    reports.report({link.pk}, "spam", "zq-report", by=Actor())
    decisions.block(Link.objects.all(), by=Actor(moderator), reason="zq-note")
    change_link(link, by=Actor(new_member("zq-admin", is_superuser=True)), tags=[])
    delete_link(link, by=Actor(moderator))
    answer = api("get", "history/menu")
    told = [
        (each["role"], each["member"], [change["field"] for change in each["changes"]])
        for each in answer.json()["items"]
    ]
    assert told == [
        ("moderator", None, ["deleted"]),
        ("moderator", None, ["tags"]),
        ("moderator", None, ["blocked"]),
        ("member", "member", ["title", "has_password"]),
        ("member", "member", []),
    ]
    page = signed_in.get(f"/-/links/{link.pk}").text
    assert "The link was blocked." in page
    assert "A new password was set." in page
    assert not re.search("zq-|mod-erator", page + answer.text)
    assert api("get", "history/menu", user=new_member("other")).status_code == 403


def test_history_pages_through_all_entries_and_names_earlier_owners(link, owner, api, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 2)
    heir = new_member("heir")
    change_link(link, by=owner, title="Lunch")
    hand_over(Link.objects.all(), heir, by=owner)
    first = api("get", "history/menu", user=heir).json()
    assert first["items"][0]["changes"] == [{"field": "owner", "old": "member", "new": "heir"}]
    assert [each["member"] for each in first["items"]] == ["member", "member"]
    last = api("get", f"history/menu?cursor={first['next_cursor']}", user=heir).json()
    assert (len(last["items"]), last["next_cursor"]) == (1, None)


def test_going_back_restores_the_very_address_unless_it_is_blocked_now(link, owner, signed_in):
    def go_back():
        page = signed_in.get(f"/-/links/{link.pk}").text
        entry = re.search(r'name="entry" value="(\d+)"', page)[1]
        signed_in.post(f"/-/links/{link.pk}/go-back", {"entry": entry})
        return Link.objects.get().url

    change_link(link, by=owner, url="https://example.net/?a=%7e|")
    assert [go_back(), go_back()] == ["https://example.org/page", "https://example.net/?a=%7e|"]
    rules.add_rules([rule_for("example.org", "block")], by=OPERATOR, reason="")
    assert go_back() == "https://example.net/?a=%7e|"


def test_history_keeps_each_role_when_owners_and_rights_change(link, owner, api, member):
    admin = new_member("admin", is_superuser=True)
    change_link(link, by=Actor(admin), title="Lunch")
    hand_over(Link.objects.all(), admin, by=Actor(admin))
    change_link(link, by=Actor(admin), title="Dinner")
    hand_over(Link.objects.all(), member, by=Actor(admin))

    def roles():
        return [each["role"] for each in api("get", "history/menu").json()["items"]]

    assert roles() == ["member", "member", "moderator", "moderator", "member"]
    admin.delete()
    assert roles() == ["member", "member", "moderator", "moderator", "member"]


def test_history_words_what_checks_and_rules_did_to_the_link(link, owner, moderator, signed_in):
    def trace(status, *further):
        hops = [fetcher.Hop(address, status, "start") for address in (link.url, *further)]
        record_trace(link, fetcher.Trace(tuple(hops), "arrived"))

    trace(404)
    trace(200, "https://xn--exmple-4nf.com/")
    rules.add_rules([rule_for("example.org", "review")], by=OPERATOR, reason="")
    delete_link(link, by=owner)
    delete_link(link, by=Actor(moderator))
    page = signed_in.get(f"/-/links/{link.pk}").text.partition('id="history"')[2]
    assert re.findall(r"<p>([^<]+)</p>", page)[:7] == [
        "The deletion became final.",
        "The link was deleted.",
        "A rule asked for a review.",
        "Our checks found a danger.",
        "The link no longer seems broken.",
        "Our checks found the link broken.",
        "The link was made.",
    ]
