import io

import pytest
import zxingcpp
from PIL import Image

from shortener.checker.expansion import expand
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR
from shortener.links.models import Link
from shortener.moderation import decisions
from tests.shortener.domains.steps import GO, MAIN_HOST, ON_GO, add_domain, command, leads_to
from tests.support.waiting import eventually

OURS = {"Sec-Fetch-Site": "same-origin"}


@pytest.mark.parametrize(
    ("host", "page"),
    [(GO, "go"), ("GO.Example.edu.:8443", "go")]
    + [(host, "main") for host in (MAIN_HOST, "unknown.example", f"www.{GO}", "", "a b[")],
)
def test_host_decides_which_link_a_slug_means(client, twins, host, page):
    for typed in ("help", "HELP."):
        assert leads_to(client, host, typed) == f"https://example.org/{page}"


def test_missing_slug_is_never_another_domains_link(client, go, make_link):
    make_link(slug="only-main"), make_link(slug="only-go", domain=GO)
    for path in ("/{}", "/{}+", "/-/go/{}", "/-/report/{}", "/-/qr/{}.svg"):
        assert client.get(path.format("only-main"), headers=ON_GO | OURS).status_code == 404
        assert client.get(path.format("only-go"), headers=OURS).status_code == 404


def test_look_alikes_exclude_each_other_only_on_one_domain(twins, make_link):
    make_link(slug="menu"), make_link(slug="MENU", domain=GO)
    for slug in ("help", "he1p"):
        with pytest.raises(Refusal, match=slug):
            make_link(slug=slug, domain=GO)


def test_preview_and_its_button_keep_the_domain_over_plain_http(client, db, make_link):
    add_domain(f"http://{GO}")
    make_link(slug="help", domain=GO)
    page = client.get("/help+", headers=ON_GO)
    assert f"http://{GO}/help" in page.text
    assert 'href="/-/go/help"' in page.text
    assert not page.cookies
    pressed = client.get("/-/go/help", headers=ON_GO | {"Referer": f"http://{GO}/help+"})
    assert pressed["Location"] == "https://example.org/page"


@pytest.mark.parametrize(
    ("asked", "other", "page"), [(MAIN_HOST, GO, "go"), (GO, MAIN_HOST, "main")]
)
def test_expand_shows_a_link_of_another_domain_with_its_own_buttons(
    client, twins, asked, other, page
):
    headers = {"Host": asked} | OURS
    shown = client.get("/expand", {"url": f"https://{other}/help"}, headers=headers).text
    assert f'href="/-/go/help?domain={other}"' in shown
    assert client.get(f"/-/go/help?domain={other}", headers=headers)["Location"].endswith(page)
    client.post(f"/-/report/help?domain={other}", {"reason": "spam"}, headers=headers)
    assert Link.objects.get(report_weight__gt=0).url.endswith(page)


def test_appeal_reaches_the_link_of_its_domain(client, twins):
    decisions.block(Link.objects.all(), by=OPERATOR)
    client.post("/-/appeal/help", {"details": "It is ours."}, headers=ON_GO)
    assert Link.objects.get(appealed_at__isnull=False) == twins[1]


def test_qr_code_holds_the_links_own_domain(client, twins, member):
    client.force_login(member)
    path = f"/-/qr/help.png?domain={GO}"
    assert f'href="{path}"' in client.get(f"/-/links/{twins[1].pk}").text
    for answer in (client.get(path), client.get("/-/qr/help.png", headers=ON_GO)):
        [code] = zxingcpp.read_barcodes(Image.open(io.BytesIO(answer.content)))
        assert code.text == f"https://{GO}/help"


def test_assessment_follows_a_link_of_its_own_domain(twins):
    assert expand(f"https://{GO}/help", by=OPERATOR).end.href == "https://example.org/go"


@pytest.mark.parametrize(
    "address", [f"http://{GO}./x", f"https://www.google.com/url?q=https://{GO.upper()}/"]
)
def test_every_domain_is_an_own_host(go, make_link, address):
    with pytest.raises(Refusal) as refused:
        make_link(address)
    assert refused.value.code == "own-host"


@pytest.mark.parametrize(
    "path", ["/-/account/login/?next=/-/links", "/admin", "/-/", "/?url=a.org"]
)
def test_members_pages_stay_on_the_main_domain(client, go, path):
    for answer in (client.get(path, headers=ON_GO), client.post(path, headers=ON_GO)):
        assert not answer.cookies
        assert answer["Location"] == f"http://{MAIN_HOST}{path}"


def test_domain_alone_leads_to_its_home_address(client, db):
    add_domain(GO, "--home", "www.example.edu/it")
    assert leads_to(client, GO, "") == "https://www.example.edu/it"
    assert client.get("/").status_code == 200


def test_slug_like_the_main_addresss_path_gets_a_working_short_link(go, make_link, settings):
    settings.FORCE_SCRIPT_NAME = "/go"
    assert make_link(slug="go", domain=GO).short_url == f"https://{GO}/go/go"
    assert make_link(slug="gopher", domain=GO).short_url == f"https://{GO}/gopher"


def test_block_command_takes_a_whole_short_link(twins):
    assert command("block", f"https://{GO}/help") == f"https://{GO}/help is blocked.\n"
    assert [link.status for link in Link.objects.order_by("pk")] == ["active", "blocked"]


def test_running_workers_learn_of_a_domain_and_keep_its_links_apart(live, make_link):
    def answers(path, host):
        found = [server.request(path, headers={"Host": host} | OURS) for _again in range(6)]
        return {(each.status, each.headers["Location"]) for each in found}

    make_link("https://example.org/main", slug="help")
    server = live(workers=2)
    main, other = ({(302, f"https://example.org/{page}")} for page in ("main", "go"))
    assert answers("/help", GO) == main

    add_domain(GO)
    eventually(lambda: answers("/help", GO) == {(404, None)})
    link = make_link("https://example.org/go", slug="help", domain=GO)
    for path in ("/help", "/-/go/help"):
        eventually(lambda path=path: answers(path, GO) == other)
        assert answers(path, "unknown.example") == main
    for host, page in [(GO, "/go"), ("unknown.example", "/main")] * 4:
        assert page in server.request("/help+", headers={"Host": host}).text.split("<h1")[1][:900]
    assert answers(f"/-/go/help?domain={GO}", "unknown.example") == other
    assert answers("/-/go/help", "unknown.example") == main
    for _again in range(4):
        assert f"https://{GO}/help" in server.request(f"/-/go/help?domain={GO}").text

    decisions.block(Link.objects.filter(pk=link.pk), by=OPERATOR)
    eventually(lambda: answers("/help", GO) == answers("/help+", GO) == {(410, None)})
    assert answers("/help", "unknown.example") == main
