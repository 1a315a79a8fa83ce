import pytest
from django.contrib.auth.models import Group

from shortener.identity.actors import Actor
from shortener.links.models import Link
from tests.support.members import new_member

LIST = "/admin/shortener/link/"


def listed(admin_client, **query):
    return {link.slug for link in admin_client.get(LIST, query).context["cl"].result_list}


@pytest.mark.parametrize(
    "term",
    ["Menu", "menu", "http://short.example/Menu", "short.example/Menu+", "müller.de"]
    + ["xn--mller-kva.de", "WWW.MÜLLER.DE.", "https://www.müller.de/karte"],
)
def test_search_finds_a_link_by_slug_short_url_or_domain(admin_client, make_link, term):
    make_link("www.müller.de/karte", slug="Menu")
    make_link("notmüller.de", slug="other")
    assert listed(admin_client, q=term) == {"Menu"}


def test_list_filters_by_status(admin_client, make_link):
    make_link(slug="fine")
    make_link("https://pаypal.com", slug="odd")
    assert listed(admin_client, status="warned") == {"odd"}


def test_bulk_block_asks_for_a_reason_and_can_be_lifted(admin_client, make_link):
    chosen = {"_selected_action": [make_link().pk, make_link().pk]}
    make_link()

    def statuses():
        return [link.status for link in Link.objects.order_by("pk")]

    assert "Reason" in admin_client.post(LIST, chosen | {"action": "block"}).text
    assert statuses() == ["active"] * 3
    admin_client.post(LIST, chosen | {"action": "block", "reason": "Phishing"})
    assert statuses() == ["blocked", "blocked", "active"]
    assert Link.objects.order_by("pk")[0].block_reason == "Phishing"
    admin_client.post(LIST, chosen | {"action": "unblock", "reason": "A mistake"})
    assert statuses() == ["active"] * 3


def test_list_finds_the_links_of_a_member_or_of_nobody(admin_client, make_link, member):
    make_link(slug="theirs", by=Actor(member))
    make_link(slug="teams", group=Group.objects.create(name="Press"))
    make_link(slug="orphan")
    make_link(slug="anonymous", by=Actor())
    assert f"{LIST}?owned_by={member.pk}" in admin_client.get("/admin/shortener/user/").text
    assert listed(admin_client, owned_by=member.pk) == {"theirs"}
    assert listed(admin_client, owned_by="nobody") == {"orphan", "anonymous"}
    assert listed(admin_client, owned_by="left") == {"orphan"}
    for unknown in ("x", "9" * 30, "99999", "\0"):
        assert listed(admin_client, owned_by=unknown) == set()


def test_all_links_of_a_colleague_are_handed_over_at_once(admin_client, make_link, member):
    first, _second = make_link(by=Actor(member)), make_link(by=Actor(member))
    make_link()
    heir, team = new_member("heir"), Group.objects.create(name="Press")

    def ask(holder, **answer):
        chosen = {"action": "hand_over", "_selected_action": first.pk, "select_across": 1}
        return admin_client.post(f"{LIST}?owned_by={holder.pk}", chosen | answer, follow=True).text

    assert "Hand over 2 links" in ask(member)
    assert "No active member" in ask(member, owner="hier")
    assert "not both" in ask(member, owner="heir", group=team.pk)
    assert "Handed 2 links over to heir" in ask(member, owner="heir")
    ask(heir, owner="", group=team.pk)
    owners = Link.objects.order_by("pk").values_list("owner", "group")
    assert list(owners) == [(None, team.pk), (None, team.pk), (None, None)]


def test_moderator_cannot_hand_over(client, make_link):
    staff = new_member("staff", is_staff=True)
    staff.groups.add(Group.objects.get(name="Moderators"))
    client.force_login(staff)
    chosen = {"action": "hand_over", "_selected_action": make_link().pk, "owner": "staff"}
    assert "Hand over" not in client.post(LIST, chosen, follow=True).text
    assert Link.objects.get().owner is None


def test_edit_passes_the_same_checks_as_creation(admin_client, make_link):
    link = make_link()
    edit = f"{LIST}{link.pk}/change/"
    refused = admin_client.post(edit, {"url": "javascript:alert(1)"})
    assert refused.context["adminform"].form.has_error("url", "dangerous-scheme")
    assert admin_client.post(edit, {"url": "Müller.de/a b"}).status_code == 302
    link.refresh_from_db()
    assert (link.url, link.site) == ("https://xn--mller-kva.de/a%20b", "xn--mller-kva.de")


def test_stale_edit_form_keeps_a_colleagues_change(admin_client, make_link):
    link = make_link()
    edit = f"{LIST}{link.pk}/change/"
    assert 'name="initial-url"' in admin_client.get(edit).text
    seen = {"url": link.url, "initial-url": link.url}
    admin_client.post(edit, seen | {"url": "example.net"})
    admin_client.post(edit, seen | {"title": "New"})
    assert "Someone else has changed" in admin_client.post(edit, seen | {"url": "example.com"}).text
    assert Link.objects.values_list("url", "title").get() == ("https://example.net/", "New")


def test_adding_passes_the_same_checks_as_the_form(admin_client):
    assert admin_client.post(f"{LIST}add/", {"url": "example.org", "slug": "a"}).status_code == 302
    refused = admin_client.post(f"{LIST}add/", {"url": "example.org", "slug": "A"})
    assert refused.context["adminform"].form.has_error("slug", "slug-taken")
    assert Link.objects.get().url == "https://example.org/"


def test_admin_cannot_remove_a_row_and_so_free_its_slug(admin_client, make_link):
    assert admin_client.post(f"{LIST}{make_link().pk}/delete/", {"post": "yes"}).status_code == 403
