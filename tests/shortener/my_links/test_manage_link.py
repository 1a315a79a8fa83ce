import pytest
from django.test import Client

from shortener.clicks.models import ClickTotal
from shortener.identity.actors import OPERATOR
from shortener.links.access.handover import hand_over
from shortener.links.models import Link, ManageKey

pytestmark = pytest.mark.django_db


@pytest.fixture
def creator():
    return Client()


@pytest.fixture
def result(creator):
    return creator.post("/", {"url": "example.org/poster", "slug": "poster"})["Location"]


@pytest.fixture
def manage_url(creator, result):
    return creator.get(result).context["manage_url"]


def test_manage_link_is_shown_to_no_one_else_and_stored_hashed(client, result, manage_url):
    secret = manage_url.rpartition("/")[2]
    assert "/-/manage/" not in client.get(result).text
    assert secret not in str(ManageKey.objects.values())
    assert client.get(manage_url).status_code == 200
    assert client.get(manage_url[:-1]).status_code == 404


def test_manage_link_shows_counts_and_deletes(client, manage_url):
    ClickTotal.objects.create(link=Link.objects.get(), clicks=731)
    assert "731" in client.get(manage_url).text
    client.get(manage_url, {"action": "delete"})
    assert Link.objects.get().status == "active"
    assert "is deleted" in client.post(manage_url, {"action": "delete"}, follow=True).text
    assert client.get("/poster").status_code == 410


def test_manage_link_cannot_change_the_destination_and_says_so(client, manage_url):
    page = client.post(manage_url, {"url": "https://other.example/"}).text
    assert Link.objects.get().url == "https://example.org/poster"
    assert "only by claiming the link" in page


def test_claim_needs_a_member_and_ends_the_manage_link(
    signed_in, member, creator, result, manage_url
):
    assert "/login/" in Client().post(manage_url, {"action": "claim"})["Location"]
    assert Link.objects.get().owner is None
    signed_in.post(manage_url, {"action": "claim"})
    assert Link.objects.get().owner == member
    member.delete()
    assert Client().get(manage_url).status_code == 404
    assert creator.get(result).context["manage_url"] is None


def test_handover_ends_the_manage_link_for_good(client, member, manage_url):
    hand_over(Link.objects.all(), member, by=OPERATOR)
    member.delete()
    assert client.get(manage_url).status_code == 404


def test_handover_ends_a_manage_link_that_was_never_shown(creator, team, result):
    hand_over(Link.objects.all(), team, by=OPERATOR)
    team.delete()
    assert creator.get(result).context["manage_url"] is None


def test_member_gets_no_manage_link(signed_in):
    assert "/-/manage/" not in signed_in.post("/", {"url": "example.org"}, follow=True).text
    assert not ManageKey.objects.exists()
