import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError

from shortener.api.yourls.signatures import issue_signature
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.create import create_one
from shortener.links.domains.models import Domain
from shortener.links.drafts import draft_link
from shortener.links.models import Link
from tests.shortener.domains.steps import GO, MAIN_HOST, add_domain, command
from tests.support.members import bearer

URL = "https://example.org/new"


@pytest.fixture
def call(client, member):
    headers = bearer(member)

    def send(method, path, body=None):
        options = {} if body is None else {"data": body, "content_type": "application/json"}
        return getattr(client, method)(f"/api/v1/{path}", headers=headers, **options)

    return send


def offered(client):
    field = client.get("/").context["form"].fields.get("domain")
    return field and [label for _value, label in field.widget.choices]


def test_form_offers_the_domains_that_the_person_may_use(client, member):
    assert offered(client) is None
    press = Group.objects.create(name="Press")
    add_domain("members.example")
    assert offered(client) is None
    add_domain("open.example", "--anonymous"), add_domain("press.example", "--group", "Press")
    assert offered(client) == [MAIN_HOST, "open.example"]
    client.force_login(member)
    assert offered(client) == [MAIN_HOST, "members.example", "open.example"]
    member.groups.add(press)
    page = client.post("/", {"url": URL, "slug": "news", "domain": "press.example"}, follow=True)
    assert 'href="https://press.example/news"' in page.text


def test_deleting_its_only_group_opens_a_domain_to_no_one(make_link, member):
    press = Group.objects.create(name="Press")
    add_domain(GO, "--group", "Press")
    press.delete()
    with pytest.raises(Refusal, match="Only certain groups"):
        make_link(by=Actor(member), domain=GO)


@pytest.mark.parametrize(
    ("meanwhile", "message"),
    [
        (lambda: command("domain", "remove", GO), "is not one of this service"),
        (lambda: Domain.objects.update(creators="members"), "Only members can make links on"),
    ],
)
def test_domain_withdrawn_while_the_form_was_open_is_refused(client, db, meanwhile, message):
    add_domain(GO, "--anonymous")
    meanwhile()
    page = client.post("/", {"url": URL, "domain": GO}).text
    assert (message in page, URL in page, Link.objects.count()) == (True, True, 0)


def test_domain_removed_after_the_checks_gets_no_link(go):
    draft = draft_link(URL, by=OPERATOR, domain=GO)
    Domain.objects.all().delete()
    with pytest.raises(Refusal):
        create_one(draft, by=OPERATOR)


def test_form_offers_an_existing_link_only_on_the_chosen_domain(client, twins, member):
    client.force_login(member)
    assert client.post("/", {"url": twins[1].url, "domain": GO}).context["existing"] == twins[1]
    assert client.post("/", {"url": twins[1].url}).status_code == 302


@pytest.mark.parametrize("name", [GO, GO.upper(), f"https://{GO}/", f" {GO}.:443"])
def test_api_takes_and_returns_the_domain(call, go, name):
    link = call("post", "links", {"url": URL, "slug": "new", "domain": name}).json()
    assert (link["domain"], link["short_url"]) == (GO, f"https://{GO}/new")
    assert link["qr_svg_url"] == f"https://{GO}/-/qr/new.svg"


@pytest.mark.parametrize("name", ["nowhere.example", "*", "\0", "x" * 5000])
def test_api_names_an_unknown_domain(call, twins, name):
    answers = [
        call("post", "links", {"url": URL, "domain": name}),
        call("delete", f"links/help?domain={name}"),
    ]
    assert [(each.json()["code"], each.json()["field"]) for each in answers] == [
        ("unknown-domain", "domain")
    ] * 2


def test_api_without_a_domain_means_the_main_one_alone(client, call, twins):
    def listed(query):
        return [item["domain"] for item in call("get", f"links{query}").json()["items"]]

    assert listed("") == listed(f"?domain={MAIN_HOST}") == [MAIN_HOST]
    assert (listed(f"?domain={GO}"), listed("?domain=*")) == ([GO], [GO, MAIN_HOST])
    assert client.get("/api/v1/links/help", headers={"Host": GO}).json()["domain"] == MAIN_HOST
    assert call("patch", f"links/help?domain={GO}", {"title": "Go"}).json()["domain"] == GO
    assert call("delete", "links/help").status_code == 204
    assert [(link.title, link.status) for link in Link.objects.order_by("pk")] == [
        ("", "deleted"),
        ("Go", "active"),
    ]


def test_idempotency_key_tells_domains_apart(client, twins, member):
    headers = bearer(member) | {"Idempotency-Key": "one"}
    assert client.delete("/api/v1/links/help", headers=headers).status_code == 204
    again = client.delete(f"/api/v1/links/help?domain={GO}", headers=headers)
    assert again.json()["code"] == "idempotency-key-reused"


def test_batch_keeps_domains_apart(call, twins):
    Group.objects.create(name="Press")
    add_domain("press.example", "--group", "Press")
    entries = [
        {"url": URL, "slug": "a", "domain": each} for each in (None, GO, GO, "press.example")
    ]
    entries += [{"url": twins[1].url, "reuse": True, "domain": each} for each in (GO, None)]
    results = call("post", "batch", {"links": entries}).json()["results"]
    assert [each.get("code") or each["domain"] for each in results] == [
        *(MAIN_HOST, GO, "slug-taken", "forbidden-domain", GO, MAIN_HOST)
    ]
    assert [each["slug"] == "help" for each in results[4:]] == [True, False]


def test_reports_name_links_by_short_link_or_by_domain(call, twins):
    for body in ({"links": [f"https://{GO}/help"]}, {"links": ["help"], "domain": GO}):
        assert call("post", "reports", body | {"reason": "spam"}).json()["accepted"] == 1
    assert list(Link.objects.order_by("pk").values_list("report_weight", flat=True)) == [0, 2]


def test_yourls_api_means_the_main_domain_unless_told(client, twins, member):
    signature = issue_signature(member)

    def ask(action, **more):
        sent = {"action": action, "signature": signature, "format": "json"} | more
        return client.get("/yourls-api.php", sent, headers={"Host": GO}).json()

    assert ask("expand", shorturl="help")["longurl"] == twins[0].url
    assert ask("expand", shorturl="help", domain=GO)["longurl"] == twins[1].url
    assert ask("expand", shorturl=f"https://{GO}/help")["longurl"] == twins[1].url
    totals = [ask("db-stats", **more)["db-stats"]["total_links"] for more in ({}, {"domain": "*"})]
    assert list(map(int, totals)) == [1, 2]
    assert ask("shorturl", url=twins[0].url, domain=GO)["shorturl"].startswith(f"https://{GO}/")


def test_lists_name_and_filter_by_domain(client, admin_client, twins, member):
    client.force_login(member)
    for query in ({"domain": GO}, {"q": f"https://{GO}/help"}):
        page = client.get("/-/links", query)
        assert [row["link"] for row in page.context["rows"]] == [twins[1]]
        assert f"{GO}/help</bdi>" in page.text
    for query, found in [
        ({"q": "help"}, twins),
        ({"q": f"{GO}/help"}, twins[1:]),
        ({"short_domain": MAIN_HOST}, twins[:1]),
    ]:
        shown = admin_client.get("/admin/shortener/link/", query).context["cl"].result_list
        assert set(shown) == set(found)


def test_command_and_admin_make_links_on_a_domain(admin_client, go):
    assert command("shorten", URL, "--slug=a", f"--domain={GO}") == f"https://{GO}/a\n"
    with pytest.raises(CommandError, match="unknown-domain"):
        command("shorten", URL, "--domain=nowhere.example")
    admin_client.post("/admin/shortener/link/add/", {"url": URL, "slug": "b", "short_domain": GO})
    assert Link.objects.get(slug="b").domain == GO


def test_domain_in_the_wrong_place_is_refused_and_not_ignored(call, twins):
    for answer in (
        call("delete", "links/help", {"domain": GO}),
        call("post", f"links?domain={GO}", {"url": URL}),
        call("post", f"batch?domain={GO}", {"links": [{"url": URL}]}),
    ):
        assert (answer.status_code, answer.json()["field"]) == (422, "domain")
    assert [link.status for link in Link.objects.all()] == ["active"] * 2


@pytest.mark.parametrize("host", [GO, MAIN_HOST.upper()])
def test_slug_cannot_pose_as_a_link_of_another_domain(go, make_link, host):
    with pytest.raises(Refusal, match="cannot start with"):
        make_link(slug=f"{host}/help")


def test_international_domain_is_shown_readably(client, db, make_link):
    add_domain("bücher.example", "--anonymous")
    assert offered(client) == [MAIN_HOST, "bücher.example"]
    assert make_link(slug="neu", domain="bücher.example").label == "bücher.example/neu"
