from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from shortener.clicks.models import ClickTotal, DailyClicks
from shortener.identity.actors import Actor
from shortener.links.change import delete_link
from shortener.links.models import Link, Trace
from tests.support.members import bearer, new_member

pytestmark = pytest.mark.django_db


@pytest.fixture
def mine(make_link, member):
    return lambda url="https://example.org/", **options: make_link(url, Actor(member), **options)


def listed(client, **query):
    return [row["link"].slug for row in client.get("/-/links", query).context["rows"]]


def edit(client, link, **changes):
    form = client.get(f"/-/links/{link.pk}").context["form"]
    sent = {name: value for name, value in (form.initial | changes).items() if value}
    answer = client.post(f"/-/links/{link.pk}", sent)
    link.refresh_from_db()
    return answer


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, ["Über", "b", "a"]),
        ({"sort": "oldest"}, ["a", "b", "Über"]),
        ({"sort": "name"}, ["a", "b", "Über"]),
        ({"sort": "clicks"}, ["b", "Über", "a"]),
        ({"q": "REPORT annual"}, ["a"]),
        ({"q": "über"}, ["Über"]),
        ({"q": "müller.de"}, ["b"]),
        ({"q": "Grüße"}, ["b"]),
        ({"q": "http://short.example/%C3%9Cber+"}, ["Über"]),
        ({"q": "print"}, ["a"]),
        ({"q": "RIN"}, ["a"]),
        ({"q": "GRÜẞE"}, ["b"]),
        ({"tag": "PRINT"}, ["a"]),
        ({"q": "_"}, []),
        ({"tag": "print"}, ["a"]),
        ({"tag": "prin"}, []),
        ({"status": "deleted"}, ["gone"]),
        ({"page": "99"}, ["Über", "b", "a"]),
        ({"q": "\0"}, []),
        ({"sort": "nonsense"}, []),
    ],
)
def test_list_is_searched_filtered_and_sorted(signed_in, mine, query, found):
    mine(slug="a", title="Annual report", tags=["print"])
    ClickTotal.objects.create(link=mine("www.müller.de/Grüße", slug="b"), clicks=3)
    mine(slug="Über")
    Link.objects.filter(pk=mine(slug="gone").pk).update(deleted_at=timezone.now())
    assert listed(signed_in, **query) == found


def test_list_takes_the_same_queries_for_one_link_as_for_a_full_page(signed_in, mine, team):
    counts = []
    for more in (1, 30):
        for number in range(more):
            link = mine(tags=["a", "b"], group=team if number % 2 else None)
            DailyClicks.objects.create(link=link, day=timezone.localdate(), clicks=2)
        with CaptureQueriesContext(connection) as queries:
            assert "<path d=" in signed_in.get("/-/links").text
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert len(set(listed(signed_in) + listed(signed_in, page=2))) == 31


def test_list_tells_of_warned_blocked_and_dead_links(signed_in, mine):
    mine(slug="fine")
    mine("https://exаmple.com/", slug="warned")
    Link.objects.filter(pk=mine(slug="blocked").pk).update(blocked_at=timezone.now())
    dead, now = mine(slug="dead"), timezone.now()
    Trace.objects.create(link=dead, checked_at=now, hops=[], gone_since=now)
    page = signed_in.get("/-/links").text
    assert "3 of your links need attention" in page
    assert "page gone" in page
    assert listed(signed_in, status="trouble") == ["dead", "blocked", "warned"]
    assert "has been gone since" in signed_in.get(f"/-/links/{dead.pk}").text


@pytest.mark.parametrize("shared_role", [None, "Moderators", "Help desk"])
def test_no_route_shows_or_changes_anothers_link(client, make_link, member, shared_role):
    other = new_member("other")
    link = make_link(by=Actor(other), slug="theirs", title="Private title", tags=["private-tag"])
    ClickTotal.objects.create(link=link, clicks=987654)
    if shared_role:
        role, _new = Group.objects.get_or_create(name=shared_role)
        role.permissions.clear()
        role.user_set.add(member, other)
        Link.objects.update(owner=None, group=role)
    before = Link.objects.values().get()
    client.force_login(member)
    api = {"headers": bearer(member), "content_type": "application/json"}
    selected = {"link": link.pk, "confirmed": "yes", "owner": "member"}
    answers = [
        client.get("/-/links"),
        client.get("/-/links", {"q": "theirs"}),
        client.get("/-/links", {"group": link.group_id or ""}),
        client.get(f"/-/links/{link.pk}"),
        client.post(f"/-/links/{link.pk}", {"url": "https://other.example/"}),
        *(
            client.post("/-/links/selected", selected | {"action": action}, follow=True)
            for action in ("delete", "hand-over", "hand-over-all")
        ),
        client.get("/theirs+"),
        client.get("/api/v1/links", **api),
        client.get("/api/v1/links/theirs", **api),
        client.patch("/api/v1/links/theirs", {"title": "x", "owner": "member"}, **api),
        client.delete("/api/v1/links/theirs", **api),
        client.post("/api/v1/links", {"url": link.url, "reuse": True}, **api),
    ]
    for answer in answers:
        assert answer.status_code < 500
        assert not any(text in answer.text for text in ("rivate title", "private-tag", "987654"))
    assert Link.objects.values().get(pk=link.pk) == before


def test_group_links_are_managed_by_its_members_while_they_are_in_it(signed_in, make_link, team):
    link = make_link(slug="shared", group=team)
    assert listed(signed_in) == listed(signed_in, group=team.pk) == ["shared"]
    assert listed(signed_in, group="none") == []
    edit(signed_in, link, title="Ours")
    assert link.title == "Ours"
    team.user_set.clear()
    assert signed_in.get(f"/-/links/{link.pk}").status_code == 404


def test_new_destination_is_checked_and_lifts_no_block(signed_in, mine):
    link = mine()
    answer = edit(signed_in, link, url="short.example/x", title="Kept in the form")
    assert answer.context["form"].has_error("url", "own-host")
    assert 'value="Kept in the form"' in answer.text
    assert link.title == ""
    Link.objects.update(blocked_at=timezone.now(), trace_due_at=None)
    edit(signed_in, link, url="example.net/new")
    assert (link.url, link.status) == ("https://example.net/new", "blocked")
    assert link.trace_due_at
    assert link.destination_changed_at


def test_saving_leaves_alone_what_the_form_cannot_hold(signed_in, mine):
    link, past = mine(tags=["a, b"]), datetime(2020, 1, 2, 3, 4, 56, tzinfo=UTC)
    Link.objects.update(expires_at=past)
    edit(signed_in, link, title="New")
    assert (link.title, link.expires_at, link.tags.get().name) == ("New", past, "a, b")
    edit(signed_in, link, expires_at="", tags="", skip_trace=True)
    assert (link.status, link.tags.count(), link.may_trace) == ("active", 0, False)


def test_imported_link_awaiting_repair_is_listed_and_repaired(signed_in, mine):
    link = mine()
    Link.objects.update(slug="old/a.b", url="", typed="htp:/x", review_reason="repair")
    assert "needs repair" in signed_in.get("/-/links").text
    assert "htp:/x" in signed_in.get(f"/-/links/{link.pk}").text
    edit(signed_in, link, url="example.org/x")
    assert link.status == "active"


def test_ticked_links_are_handed_over_after_a_question(signed_in, mine):
    other, ticked, kept = new_member("other"), mine(), mine()
    sent = {"action": "hand-over", "link": [ticked.pk, "x", "9" * 30]}
    assert "Hand over 1 link" in signed_in.post("/-/links/selected", sent).text
    sent |= {"confirmed": "yes", "owner": "nobody"}
    assert "No active member" in signed_in.post("/-/links/selected", sent).text
    signed_in.post("/-/links/selected", sent | {"owner": "other"})
    assert (other.links.get(), listed(signed_in)) == (ticked, [kept.slug])


def test_all_that_matches_is_handed_to_a_group(signed_in, mine, team, member):
    for _number in range(27):
        mine(tags=["print"])
    kept = mine()
    sent = {"action": "hand-over-all", "confirmed": "yes"}
    foreign = Group.objects.create(name="Foreign")
    signed_in.post("/-/links/selected?tag=print", sent | {"group": foreign.pk})
    signed_in.post("/-/links/selected?status=nonsense", sent | {"group": team.pk})
    assert member.links.count() == 28
    signed_in.post("/-/links/selected?tag=print", sent | {"group": team.pk})
    assert (team.links.count(), member.links.get()) == (27, kept)


def test_deleting_asks_first(signed_in, mine):
    sent = {"action": "delete", "link": mine(slug="x").pk}
    signed_in.post("/-/links/selected", sent)
    assert signed_in.get("/x").status_code == 302
    signed_in.post("/-/links/selected", sent | {"confirmed": "yes"})
    assert signed_in.get("/x").status_code == 410


def test_edit_of_a_link_deleted_meanwhile_keeps_what_was_typed(signed_in, mine, member):
    link = mine()
    delete_link(link, by=Actor(member))
    assert "not saved" not in signed_in.get(f"/-/links/{link.pk}").text
    page = signed_in.post(f"/-/links/{link.pk}", {"url": "example.org", "title": "<b>Menu"}).text
    assert "Your changes were not saved." in page
    assert 'value="&lt;b&gt;Menu"' in page
