"""No way through export and import opens a link that has a password or has not started."""

import pytest

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.moderation import decisions
from tests.shortener.transfer.conftest import exportlinks

URL = "https://example.org/secret"


def unlocks(client, password):
    return client.post("/-/go/locked", {"password": password}).get("Location") == URL


@pytest.fixture
def locked(make_link, member):
    return make_link(URL, by=Actor(member), slug="locked", password="sesame")


def test_the_operators_export_keeps_the_password(locked, importlinks, client):
    file = exportlinks("csv")
    Link.objects.all().delete()
    assert importlinks(file).status == 0
    assert (unlocks(client, "sesame"), unlocks(client, "other")) == (True, False)


def test_a_members_export_has_no_hash_and_its_link_stays_closed(
    locked, member, importlinks, client
):
    client.force_login(member)
    file = b"".join(client.get("/-/export?format=csv").streaming_content)
    assert locked.password_hash.encode() not in file
    Link.objects.all().delete()
    importlinks(file)
    assert Link.objects.get().status == "pending"
    decisions.approve(Link.objects.all(), by=OPERATOR, singly=True)
    assert "Location" not in client.get("/locked")
    assert not unlocks(client, "sesame")
    assert not unlocks(client, "!")
    change_link(Link.objects.get(), by=Actor(member), password="new")
    assert unlocks(client, "new")


@pytest.mark.parametrize("cells", [{"password": True}, {"password_hash": "zq$unknown$hash"}])
def test_a_link_that_had_a_password_elsewhere_works_with_a_new_one(importlinks, client, cells):
    assert "zq$" not in importlinks([{"slug": "locked", "url": URL} | cells]).text
    assert Link.objects.get().status == "pending"
    change_link(Link.objects.get(), by=OPERATOR, password="new")
    assert unlocks(client, "new")


def test_an_update_gives_a_reserved_link_its_destination(importlinks):
    assert importlinks("slug,url,reserved\nposter,,true\n").status == 0
    assert Link.objects.get().status == "scheduled"
    importlinks(f"slug,url,reserved\nposter,{URL},true\n", "--update")
    assert Link.objects.get().status == "active"


def test_a_scheduled_link_whose_start_is_missing_is_held(importlinks):
    importlinks(f"slug,url,status\nsoon,{URL},scheduled\n")
    assert Link.objects.get().status == "pending"
