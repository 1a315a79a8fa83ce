"""No group loses its links unannounced."""

import html
import re

import pytest
from django.contrib.auth.models import Group

from shortener.identity.actors import Actor
from shortener.links.models import Link
from tests.support.members import new_member

pytestmark = pytest.mark.django_db

EVERYTHING = {"action": "hand-over-all", "confirmed": "yes", "owner": "heir"}


@pytest.fixture(autouse=True)
def links(make_link, member, team):
    for slug in ("own-1", "own-2", "press-1", "press-2", "press-3"):
        make_link(by=Actor(member), slug=slug)
    Link.objects.filter(slug__startswith="press").update(owner=None, group=team)
    new_member("heir")


def hand_over_link(page):
    return html.unescape(re.search(r'href="([^"]+)">Hand [\w ]+ over first', page.text)[1])


def test_leaver_hands_over_their_own_links_only(signed_in, team):
    page = signed_in.get("/-/account/delete")
    assert "2 links keep working, but only an administrator" in page.text
    query = hand_over_link(page).partition("?")[2]
    signed_in.post(f"/-/links/selected?{query}", EVERYTHING)
    assert (Link.objects.filter(owner__username="heir").count(), team.links.count()) == (2, 3)


@pytest.mark.parametrize("action", ["hand-over-all", "hand-over", "delete"])
def test_confirmation_names_the_groups_links(signed_in, action):
    ticked = list(Link.objects.values_list("pk", flat=True))
    page = signed_in.post("/-/links/selected", {"action": action, "link": ticked})
    assert "3 of them belong to the group “Press”" in page.text


def test_more_links_than_were_shown_are_not_handed_over(signed_in):
    assert "has changed" in signed_in.post("/-/links/selected", EVERYTHING | {"count": 4}).text
    assert not Link.objects.filter(owner__username="heir").exists()


def test_leavers_link_that_is_also_a_groups_stays_with_the_group(signed_in, member, team):
    team.links.update(owner=member)
    signed_in.post("/-/account/delete", {"username": "member", "with_links": "on"})
    assert set(Link.objects.filter(deleted_at=None)) == set(team.links.all())
    assert team.links.count() == 3


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize(("kind", "count"), [("auth/group", 3), ("shortener/user", 2)])
def test_deleting_an_owner_warns(admin_client, member, team, kind, count, in_bulk):
    owner = team if kind == "auth/group" else member
    if in_bulk:
        chosen = {"action": "delete_selected", "_selected_action": owner.pk}
        page = admin_client.post(f"/admin/{kind}/", chosen)
    else:
        page = admin_client.get(f"/admin/{kind}/{owner.pk}/delete/")
    assert f"{count} links of “{owner}” will keep working, but without an owner" in page.text
    assert admin_client.get(hand_over_link(page)).context["cl"].result_count == count


def test_deleting_a_group_without_links_needs_no_warning(admin_client):
    empty = Group.objects.create(name="Empty")
    assert "without an owner" not in admin_client.get(f"/admin/auth/group/{empty.pk}/delete/").text
