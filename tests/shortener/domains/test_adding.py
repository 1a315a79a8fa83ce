import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError

from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR
from shortener.links.change import delete_link
from shortener.links.domains.changes import require_distinct_hosts
from shortener.links.domains.models import Domain
from shortener.links.models import AuditEntry
from tests.shortener.domains.steps import GO, MAIN_HOST, add_domain, command, leads_to

ADMIN = "/admin/shortener/domain/"
IMPORTED = f"short url,url\nhttps://{GO.upper()}/help,https://example.org/go\n"


@pytest.mark.parametrize(
    ("text", "host", "address"),
    [
        ("Go.Example.org.", "go.example.org", "https://go.example.org"),
        ("http://127.0.0.2:8000/", "127.0.0.2", "http://127.0.0.2:8000"),
        ("https://kürz.example", "xn--krz-hoa.example", "https://xn--krz-hoa.example"),
    ],
)
def test_address_is_read_as_people_write_it(db, text, host, address):
    domain = add_domain(text)
    assert (domain.host, domain.address) == (host, address)
    assert f"{address}\tmembers\n" in command("domain", "list")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([GO], "is a short domain already"),
        ([f"https://{MAIN_HOST}:8443"], "is the main domain"),
        (["old.example"], "is in PLAINLINK_ALIASES"),
        (["https://a.example/go"], "has no path"),
        (["ftp://a.example"], "ftp"),
        (["a.example", "--group", "Nobody"], "no group named 'Nobody'"),
        (["a.example", "--home", "https://a.example/"], "redirect to itself"),
        (["a.example", "--home", "javascript:alert(1)"], "javascript"),
    ],
)
def test_refusal_names_its_cause(go, settings, arguments, cause):
    settings.PLAINLINK_ALIASES = ["https://old.example"]
    with pytest.raises(CommandError, match=cause):
        add_domain(*arguments)
    assert Domain.objects.count() == 1


def test_host_that_serves_imported_links_is_added_only_with_them(client, importlinks, make_link):
    importlinks(IMPORTED)
    with pytest.raises(CommandError, match="--move-imported"):
        add_domain(GO)
    assert leads_to(client, GO, "help") == "https://example.org/go"

    assert "moved to it: 1" in command("domain", "add", GO, "--move-imported")
    assert leads_to(client, GO, "help") == "https://example.org/go"
    assert "1 already here" in importlinks(IMPORTED, "--update").text
    # A code with the main address may be in print, so no other link may get that name.
    for slug, domain in [("help", ""), ("he1p", GO)]:
        with pytest.raises(Refusal, match=r"help” is taken|he1p” differs"):
            make_link(slug=slug, domain=domain)


def test_domain_with_links_stays_even_if_they_are_deleted(admin_client, go, make_link):
    delete_link(make_link(domain=GO), by=OPERATOR)
    with pytest.raises(CommandError, match="because it has links"):
        command("domain", "remove", GO)
    page = admin_client.post(f"{ADMIN}{go.pk}/delete/", {"post": "yes"})
    assert ("because it has links" in page.text, Domain.objects.count()) == (True, 1)


def test_administrator_adds_changes_and_removes_a_domain(admin_client, client, importlinks):
    press = Group.objects.create(name="Press")
    form = {"address": GO, "creators": "groups", "groups": press.pk, "home_url": "example.edu"}
    assert admin_client.post(f"{ADMIN}add/", form).status_code == 302
    domain = Domain.objects.get(groups=press)
    assert leads_to(client, GO, "") == "https://example.edu/"
    assert "is a short domain already" in admin_client.post(f"{ADMIN}add/", form).text

    change = f"{ADMIN}{domain.pk}/change/"
    assert "Groups count only" in admin_client.post(change, form | {"creators": "anyone"}).text
    admin_client.post(change, {"creators": "anyone", "home_url": "example.edu/it"})
    assert leads_to(client, GO, "") == "https://example.edu/it"

    admin_client.post(f"{ADMIN}{domain.pk}/delete/", {"post": "yes"})
    assert client.get("/", headers={"Host": GO}).status_code == 200
    actions = AuditEntry.objects.order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["add-domain", "change-domain", "remove-domain"]

    importlinks(IMPORTED)
    assert "Move imported links”" in admin_client.post(f"{ADMIN}add/", form).text
    admin_client.post(f"{ADMIN}add/", form | {"move_imported": "on"})
    assert Domain.objects.get().host == GO


def test_domain_cannot_become_an_alias_unnoticed(go, settings):
    require_distinct_hosts()
    settings.PLAINLINK_ALIASES = [f"http://{GO}"]
    with pytest.raises(Refusal, match="PLAINLINK_ALIASES"):
        require_distinct_hosts()
