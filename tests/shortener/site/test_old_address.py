"""A path prefix, aliases and a home page, on a real server."""

import re
from urllib.parse import quote

import pytest

PUBLIC = "https://example.edu/go"
HOME = "https://example.edu/welcome?from=go%20links"
WAYS_IN = {
    "prefix kept": ("example.edu", "/go"),
    "prefix stripped": ("127.0.0.1", ""),
    "alias": ("old.example", ""),
}


@pytest.fixture(scope="module")
def server(new_server):
    aliases = "old.example, https://bücher.example"
    with new_server(
        PLAINLINK_URL=f"{PUBLIC}/", PLAINLINK_ALIASES=aliases, PLAINLINK_HOME_URL=HOME
    ) as running:
        for slug in ("menu", "go", "gopher", "go-on", "grüße"):
            running.shorten(f"https://example.org/{quote(slug)}", slug=slug)
        yield running


@pytest.fixture(params=WAYS_IN)
def ask(request, server):
    host, prefix = WAYS_IN[request.param]
    return lambda path, headers=(), **options: server.request(
        prefix + path, headers={"Host": host, **dict(headers)}, **options
    )


@pytest.mark.parametrize("slug", ["menu", "gopher", "go-on", quote("grüße")])
def test_link_redirects_and_previews(ask, slug):
    assert ask(f"/{slug}").headers["Location"] == f"https://example.org/{slug}"
    assert f'href="/go/-/go/{slug}"' in ask(f"/{slug}+").text


def test_slug_that_equals_the_prefix_answers_under_the_prefix(server):
    assert server.request("/go/go").headers["Location"] == "https://example.org/go"


def test_root_leads_home_and_the_form_stays_reachable(ask):
    assert (ask("/").status, ask("/").headers["Location"]) == (302, HOME)
    for path in ("/-/", "/-/new"):
        assert 'action="/go/-/new"' in ask(path).text


@pytest.mark.parametrize(
    "path", ["/-/", "/menu+", "/missing", "/expand?url=example.org", "/-/none"]
)
def test_pages_point_only_inside_the_prefix_and_their_files_load(ask, path):
    targets = re.findall(r'(?:href|src|action)="(/[^"]*)"', ask(path).text)
    assert [target for target in targets if not target.startswith("/go/")] == []
    files = {target.removeprefix("/go") for target in targets if "/static/" in target}
    assert {ask(file).status for file in files} == {200}


@pytest.mark.parametrize("path", ["/admin", "/admin/", "/favicon.ico", "/-/yourls"])
def test_our_own_redirects_keep_the_prefix(ask, path):
    location = ask(path).headers["Location"]
    assert location.startswith("/go/")
    assert "next=" not in location or "next=/go/" in location


def test_cookies_keep_to_the_prefix_and_to_names_of_our_own(ask):
    [cookie] = ask("/-/").headers.get_all("Set-Cookie")
    assert cookie.startswith("plainlink_csrftoken=")
    assert {"Path=/go", "Secure"} <= set(cookie.split("; "))


def test_short_links_are_written_with_the_public_address(ask):
    made = ask("/api/v1/links", body={"url": "example.org"}).json()
    assert made["short_url"] == f"{PUBLIC}/{made['slug']}"
    expanded = ask("/yourls-api.php?action=expand&format=json&shorturl=https://old.example/menu")
    assert expanded.json()["shorturl"] == f"{PUBLIC}/menu"


def test_command_prints_the_public_address(server):
    printed = server.manage("shorten", "example.org", "--slug=printed").stdout
    assert printed == f"{PUBLIC}/printed\n"


@pytest.mark.parametrize("address", ["example.edu", "example.edu/gopher", "example.edu/a/go/"])
def test_rest_of_the_organisations_host_is_a_destination(server, address):
    assert (
        server.visit(server.shorten(address)).headers["Location"].startswith(f"https://{address}")
    )


@pytest.mark.parametrize(
    "address",
    [f"{PUBLIC}/menu", "http://OLD.example./menu", "old.example/go/menu", "bücher.example/menu"],
)
def test_our_addresses_are_no_destination_and_expand_to_the_link(server, address):
    assert server.request("/api/v1/links", body={"url": address}).json()["code"] == "own-host"
    assert 'href="/go/-/go/menu"' in server.request(f"/go/expand?url={quote(address)}").text


@pytest.mark.parametrize(
    ("referrer", "status"),
    [
        ("https://old.example/menu+", 302),
        (f"{PUBLIC}/menu+", 302),
        ("https://old.example.net/", 200),
    ],
)
def test_previews_button_knows_our_pages_by_their_referrer(ask, referrer, status):
    assert ask("/-/go/menu", {"Referer": referrer}).status == status
