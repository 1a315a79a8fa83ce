"""Every change to a link leaves an event: who, when, which fields, from what to what."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from shortener.accounts.deletion import delete_account
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.access import handover
from shortener.links.access.ownership import may_see_destination
from shortener.links.change import change_link, delete_link
from shortener.links.changelog import MAX_NAMED_LINKS
from shortener.links.models import Change, Link, LinkEvent
from shortener.moderation import decisions, reports
from shortener.moderation.release import release
from shortener.moderation.undo import undo
from tests.shortener.moderation.steps import add_rule
from tests.support.members import new_member

EXPIRY = datetime(2999, 1, 2, 3, 4, 5, 678901, tzinfo=UTC)


def last_event(link):
    return link.events.latest("pk")


def announced():
    return list(Change.objects.order_by("number").values_list("slug", flat=True))


def test_creation_says_who_and_when(make_link, member):
    event = make_link(by=Actor(member)).events.get()
    assert (event.action, event.user, event.system, event.changes) == ("create", member, "", {})
    assert timezone.now() - timedelta(minutes=1) < event.at <= timezone.now()
    assert make_link(by=Actor(address="192.0.2.1")).events.get().system == "anonymous"


def test_edit_records_each_changed_field_and_no_other(make_link, member):
    link = make_link(by=Actor(member), title="Menu", tags=["b", "a"], max_visits=3)
    new = {"url": "https://example.net/", "tags": ["c"], "expires_at": EXPIRY}
    change_link(link, by=Actor(member), title="Menu", max_visits=3, **new)
    event = last_event(link)
    assert (event.action, event.user) == ("edit", member)
    assert event.changes == {
        "url": ["https://example.org/page", "https://example.net/"],
        "tags": [["a", "b"], ["c"]],
        "expires_at": [None, "2999-01-02T03:04:05.678901+00:00"],
    }
    assert announced() == [link.slug]


def test_edit_that_changes_nothing_or_is_refused_leaves_no_event(make_link):
    link = make_link(title="Menu", tags=["a"])
    change_link(link, by=OPERATOR, title="Menu", tags=["a"])
    with pytest.raises(Refusal):
        change_link(link, by=OPERATOR, title="Other", url="javascript:alert(1)")
    assert ([event.action for event in link.events.all()], announced()) == (["create"], [])


def test_deletion_and_rules_are_recorded(make_link):
    link = make_link()
    add_rule("example.org")
    assert last_event(link).changes == {"rule_verdict": ["", "block"]}
    delete_link(link, by=OPERATOR)
    assert last_event(link).changes == {"deleted_at": [None, link.deleted_at.isoformat()]}


def test_bulk_change_records_each_links_own_values_as_one_operation(make_link):
    first, second = make_link(), make_link()
    decisions.block(Link.objects.filter(pk=first.pk), by=OPERATOR, reason="spam")
    entry = decisions.block(Link.objects.all(), by=OPERATOR, reason="malware")
    assert last_event(first).changes["block_reason"] == ["spam", "malware"]
    assert last_event(second).changes["block_reason"] == ["", "malware"]
    assert last_event(first).operation == last_event(second).operation
    assert LinkEvent.objects.values("operation").distinct().count() == 4

    undo(entry, by=OPERATOR)
    assert last_event(first).changes["block_reason"] == ["malware", "spam"]
    assert last_event(second).changes["blocked_at"] == [entry.at.isoformat(), None]


def test_bulk_change_takes_as_many_queries_for_many_links_as_for_two(make_link):
    counts = []
    for title, size in (("few", 2), ("many", 1200)):
        Link.objects.bulk_create(Link(slug=f"{title}{n}", title=title) for n in range(size))
        with CaptureQueriesContext(connection) as queries:
            decisions.block(Link.objects.filter(title=title), by=OPERATOR)
        counts.append(len(queries))
        assert LinkEvent.objects.filter(link__title=title).count() == size
    assert counts[0] == counts[1]
    assert sorted(announced()) == ["", "few0", "few1"]


def test_report_names_no_sender_and_empties_no_cache(db, member):
    links = Link.objects.bulk_create(Link(slug=f"s{n}") for n in range(MAX_NAMED_LINKS + 1))
    reports.report({link.pk for link in links}, "phishing", "", by=Actor(member))
    event = last_event(links[0])
    assert (event.user, event.changes, announced()) == (None, {"report_weight": [0, 3]}, [])


def test_visit_to_a_limited_link_leaves_no_event(make_link, client):
    link = make_link(max_visits=1)
    assert [client.get(f"/{link.slug}").status_code for _visit in range(2)] == [302, 410]
    assert link.events.count() == 1


def test_links_record_losing_their_group(make_link, member, admin_client):
    team = Group.objects.create(name="Press")
    link = make_link(by=Actor(member))
    handover.hand_over(Link.objects.all(), team, by=Actor(member))
    assert last_event(link).changes == {"owner_id": [member.pk, None], "group_id": [None, team.pk]}
    admin_client.post(f"/admin/auth/group/{team.pk}/delete/", {"post": "yes"})
    event = last_event(link)
    assert (event.user.username, event.changes) == ("admin", {"group_id": [team.pk, None]})


def test_events_do_not_point_to_a_deleted_account(make_link, member):
    link, number = make_link(by=Actor(member)), member.pk
    delete_account(member, by=Actor(type(member).objects.get(pk=number)))
    assert set(link.events.values_list("user_id", flat=True)) == {None}
    assert {"owner_id": [number, None]} in [event.changes for event in link.events.all()]


def test_released_link_leaves_only_the_event_of_its_release(make_link):
    make_link(slug="menu")
    release(Link.objects.all(), by=OPERATOR)
    event = LinkEvent.objects.get()
    assert (event.link, event.changes["slug"], announced()) == (None, ["menu", None], ["menu"])


def test_write_that_bypasses_the_writer_is_noticed(make_link, only_the_writer_writes_links):
    make_link()
    stray = compile("Link.objects.update(title='x')", handover.__file__, "eval")
    eval(stray)
    assert only_the_writer_writes_links.pop().startswith("handover.py: UPDATE")


def test_only_owners_and_moderators_see_the_destination_of_a_blocked_link(make_link, member):
    link = make_link(by=Actor(member))
    viewers = [Actor(), Actor(new_member("stranger")), Actor(member), OPERATOR]
    assert all(may_see_destination(viewer, link) for viewer in viewers)
    link.blocked_at = timezone.now()
    assert [may_see_destination(viewer, link) for viewer in viewers] == [False, False, True, True]
