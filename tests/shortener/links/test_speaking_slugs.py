from urllib.parse import quote

import pytest

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from tests.support.members import bearer


@pytest.fixture(autouse=True)
def organisation(settings):
    settings.PLAINLINK_RESERVED_SLUGS = ["rector"]
    settings.PLAINLINK_PROTECTED_SITES = frozenset({"uni-beispiel.de"})


@pytest.mark.parametrize(
    "slug",
    ["it/vpn", "setup.sh", "v1.2/notes.pdf", "it/admin", "büro/Plan.png", "node.js", "paypal.pdf"]
    + ["office.hours", "readme.md", "отчёт.md", "example.org", "apis/v1", "uni-beispiel.txt"],
)
def test_member_chooses_a_slug_with_slashes_and_dots(client, make_link, member, slug):
    link, path = make_link(by=Actor(member), slug=slug), quote(slug)
    assert client.get(f"/{path}")["Location"] == client.get(f"/{path}.")["Location"] == link.url
    for page in (f"/{path}+", f"/-/qr/{path}.svg", f"/-/report/{path}"):
        assert client.get(page).status_code == 200
    assert client.delete(f"/api/v1/links/{path}", headers=bearer(member)).status_code == 204


@pytest.mark.parametrize(
    ("slugs", "cause"),
    [
        (["a/../b", "./a", "a/.", "..", "."], "Browsers remove those"),
        (["/a", "a//b"], "two of them in a row"),
        (["menu.", "menu/", "a/b..."], "cannot end in"),
        (
            ["admin/x", "API/v2", "-/x", "expand/x", ".well-known/x", "Rect0r/x"],
            "cannot start with",
        ),
        (["robots.txt", "Favicon.ico", "rector"], "is reserved"),
        (
            ["paypal.com", "PayPal.com/login", "www.paypal.de", "login/paypal.com", "paypa1.com"]
            + ["paypal.com-login", "paypal.com.html", "pаypal.com", "ｐａｙｐａｌ.com"]
            + ["uni-beispiel.de", "mail.uni-beispiel.de/login", "uni-beisplel.de"],
            "address of that site",
        ),
        (["a/\u0301b", "a\\b", "a%2Fb", "a.b+"], "cannot contain"),
    ],
)
def test_refusal_names_its_cause(make_link, member, slugs, cause):
    for slug in slugs:
        with pytest.raises(Refusal, match=cause) as refused:
            make_link(by=Actor(member), slug=slug)
        assert refused.value.field == "slug"


def test_main_addresss_own_path_is_no_first_segment(make_link, settings):
    settings.FORCE_SCRIPT_NAME = "/go"
    with pytest.raises(Refusal, match="cannot start with “go/”"):
        make_link(slug="go/home")


@pytest.mark.parametrize("slug", ["it/vpn", "setup.sh"])
def test_visitor_learns_that_only_members_may(make_link, slug):
    with pytest.raises(Refusal, match="Only members can put") as refused:
        make_link(by=Actor(), slug=slug)
    assert refused.value.code == "invalid-slug"
