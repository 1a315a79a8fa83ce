"""No way through export and import opens a link that has a password or has not started."""

from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link, delete_link
from shortener.links.models import Link
from shortener.moderation import decisions
from tests.shortener.transfer.conftest import exported, exportlinks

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


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_every_stage_of_a_links_life_survives_export_and_import(
    locked, make_link, member, importlinks, format
):
    by, tomorrow = Actor(member), timezone.now() + timedelta(days=1)
    make_link("", by=by, slug="reserved", reserved=True, password="sesame")
    make_link(URL, by=by, slug="later", starts_at=tomorrow, ended_message='=Over, "thanks"')
    delete_link(make_link(URL, by=by, slug="regretted", password="sesame"), by=by)
    delete_link(make_link("", by=by, slug="unused", reserved=True), by=by)
    delete_link(make_link(URL, by=by, slug="final"), by=OPERATOR)
    for slug, decide in (("warned", partial(decisions.approve, warn=True)), ("x", decisions.block)):
        make_link("", by=by, slug=f"reserved-{slug}", reserved=True)
        make_link(URL, by=by, slug=f"later-{slug}", starts_at=tomorrow)
        decide(Link.objects.filter(slug__endswith=f"-{slug}"), by=OPERATOR)
    before, file = exported(), exportlinks(format)
    Link.objects.all().delete()
    assert importlinks(file).status == 0
    assert exported() == before


@pytest.mark.parametrize("heading", ["Starts", "Start date", "Valid from"])
def test_a_start_is_read_under_its_usual_headings(importlinks, heading):
    importlinks(f"slug,url,{heading}\nsoon,{URL},2999-05-21\n")
    assert Link.objects.get().status == "scheduled"
