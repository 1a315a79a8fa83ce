import pytest

from shortener.links.models import Link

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


def test_edit_passes_the_same_checks_as_creation(admin_client, make_link):
    link = make_link()
    edit = f"{LIST}{link.pk}/change/"
    refused = admin_client.post(edit, {"url": "javascript:alert(1)"})
    assert refused.context["adminform"].form.has_error("url", "dangerous-scheme")
    assert admin_client.post(edit, {"url": "Müller.de/a b"}).status_code == 302
    link.refresh_from_db()
    assert (link.url, link.site) == ("https://xn--mller-kva.de/a%20b", "xn--mller-kva.de")


def test_adding_passes_the_same_checks_as_the_form(admin_client):
    assert admin_client.post(f"{LIST}add/", {"url": "example.org", "slug": "a"}).status_code == 302
    refused = admin_client.post(f"{LIST}add/", {"url": "example.org", "slug": "A"})
    assert refused.context["adminform"].form.has_error("slug", "slug-taken")
    assert Link.objects.get().url == "https://example.org/"


def test_admin_cannot_remove_a_row_and_so_free_its_slug(admin_client, make_link):
    assert admin_client.post(f"{LIST}{make_link().pk}/delete/", {"post": "yes"}).status_code == 403
