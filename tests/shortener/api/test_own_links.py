from functools import partial

import pytest
from django.contrib.auth.models import Group, Permission
from django.utils import timezone

from shortener.clicks.models import ClickTotal
from shortener.identity.actors import Actor
from shortener.links.create import name_link
from shortener.links.models import Link
from tests.support.members import bearer, new_member

pytestmark = pytest.mark.django_db


def send(client, headers, method, path="", body=None):
    options = {} if body is None else {"data": body, "content_type": "application/json"}
    return getattr(client, method)(f"/api/v1/links{path}", headers=headers, **options)


@pytest.fixture
def call(client, member):
    return partial(send, client, bearer(member))


@pytest.fixture
def anonymously(client):
    return partial(send, client, {})


@pytest.fixture
def link(make_link, member):
    return make_link(by=Actor(member), slug="x", title="Title", tags=["a"], max_visits=5)


def problem(answer):
    assert answer["Content-Type"] == "application/problem+json"
    return answer.status_code, answer.json()["code"]


@pytest.mark.parametrize("header", ["Bearer wrong", "Bearer", "", "Basic eDp5", "Bearer ü"])
def test_wrong_token_is_refused_and_never_anonymous(client, link, header):
    for arguments in [("get", "/x"), ("post", "", {"url": "example.org"})]:
        answer = send(client, {"Authorization": header}, *arguments)
        assert problem(answer) == (401, "invalid-token")
        assert answer["WWW-Authenticate"] == "Bearer"
    assert Link.objects.count() == 1


def test_cookie_does_not_count_as_a_token(client, anonymously, member, link):
    client.force_login(member)
    for arguments in [("get",), ("patch", "/x", {"title": "New"}), ("delete", "/x")]:
        assert problem(anonymously(*arguments)) == (401, "token-required")


def test_anonymous_creation_returns_its_manage_link_once(client, anonymously, call):
    made = anonymously("post", "", {"url": "example.org", "slug": "x"}).json()
    assert client.get(made["manage_url"]).status_code == 200
    assert "manage_url" not in anonymously("get", "/x").json()
    assert "manage_url" not in call("post", "", {"url": "example.org"}).json()


def test_only_members_opt_out_of_tracing(anonymously, call):
    body = {"url": "example.org", "may_trace": False}
    assert problem(anonymously("post", "", body)) == (401, "token-required")
    assert call("post", "", body).json()["may_trace"] is False


def test_counts_are_for_the_owner_and_moderators(client, call, anonymously, link, admin_user):
    ClickTotal.objects.create(link=link, clicks=7, bot_clicks=2)
    admin_user.is_superuser = False
    admin_user.save()
    theirs = partial(send, client, bearer(admin_user))
    for outsider in (anonymously, theirs):
        assert not {"clicks", "bot_clicks", "title", "owner"} & outsider("get", "/x").json().keys()
    admin_user.user_permissions.add(Permission.objects.get(codename="moderate_link"))
    for insider in (call, theirs):
        assert {"clicks": 7, "bot_clicks": 2}.items() <= insider("get", "/x").json().items()


@pytest.mark.parametrize("body", [{"url": "example.net"}, {"owner": "staff"}, {"title": "Mine"}])
def test_changing_anothers_link_takes_more_than_moderating(client, call, link, body):
    staff = new_member("staff", is_staff=True)
    staff.groups.add(Group.objects.get(name="Moderators"))
    theirs, before = partial(send, client, bearer(staff)), call("get", "/x").json()
    assert theirs("patch", "/x", body).status_code == 403
    assert call("get", "/x").json() == before
    staff.user_permissions.add(Permission.objects.get(codename="change_link"))
    assert theirs("patch", "/x", body).status_code == 200
    assert call("get", "/x").json() != before


def test_patch_changes_what_is_given_and_null_clears(call, link):
    changed = call("patch", "/x", {"url": "example.net", "max_visits": None, "tags": None}).json()
    assert (changed["url"], changed["title"]) == ("https://example.net/", "Title")
    assert (changed["max_visits"], changed["tags"]) == (None, [])
    assert changed["destination_changed_at"]
    assert changed == call("get", "/x").json()


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"url": "short.example/y"}, "own-host"),
        ({"url": "javascript:1"}, "dangerous-scheme"),
        ({"url": ""}, "empty"),
        ({"url": None}, "invalid-request"),
        ({"slug": "y"}, "invalid-request"),
        ({"max_visits": True}, "invalid-request"),
        ({"expires_at": "2090-01-01T00:00"}, "invalid-expires-at"),
        ({"owner": "nobody"}, "unknown-member"),
        ({"group": "Foreign"}, "unknown-group"),
    ],
)
def test_refused_patch_changes_nothing(call, link, body, code):
    before = call("get", "/x").json()
    assert problem(call("patch", "/x", {"title": "New", "tags": []} | body)) == (422, code)
    assert call("get", "/x").json() == before


def test_link_is_handed_to_a_group_and_to_a_member(call, link, member, admin_user):
    member.groups.create(name="Press")
    assert call("patch", "/x", {"group": "Press"}).json()["group"] == "Press"
    assert call("patch", "/x", {"owner": admin_user.username}).status_code == 200
    assert problem(call("delete", "/x")) == (403, "forbidden")


@pytest.mark.parametrize("slug", ["old/a.b", "dir/", "a+b"])
def test_imported_slug_works_in_every_call(call, link, slug):
    name_link(link, slug)
    link.save()
    assert call("patch", f"/{slug}", {"title": "New"}).json()["slug"] == slug
    assert call("delete", f"/{slug}").status_code == 204
    assert call("get", f"/{slug}").json()["status"] == "deleted"
    assert problem(call("patch", f"/{slug}", {"title": "Again"})) == (410, "deleted")


def test_delete_takes_the_exact_slug_only(call, link):
    assert problem(call("delete", "/X")) == (404, "not-found")


def test_link_awaiting_repair_has_no_url(call, link):
    Link.objects.update(url="", review_reason="repair")
    assert call("get").json()["items"][0]["url"] is None


def test_cursor_walks_every_link_once_while_links_come_and_go(client, call, make_link, member):
    slugs = [make_link(by=Actor(member), tags=["t"]).slug for _number in range(7)]
    Link.objects.update(created_at=timezone.now())
    make_link(by=Actor(member))
    seen, query = [], "?limit=3&tag=t"
    while query:
        page = call("get", query).json()
        seen += [item["slug"] for item in page["items"]]
        call("delete", f"/{seen[-1]}")
        make_link(by=Actor(member), tags=["t"])
        query = page["next"] and page["next"].removeprefix("http://short.example/api/v1/links")
    assert seen == slugs[::-1]
    assert problem(call("get", "?cursor=x")) == (422, "invalid-cursor")


def test_reuse_answers_with_the_existing_link(call, link):
    again = call("post", "", {"url": link.url, "reuse": True})
    assert (again.status_code, again.json()["slug"]) == (200, "x")
    assert call("post", "", {"url": link.url}).status_code == 201


def test_wrong_method_is_a_problem_document(call):
    answer = call("put", "/x", {})
    assert problem(answer) == (405, "method-not-allowed")
    assert "PATCH" in answer["Allow"]


def test_reference_page_lists_every_call(client):
    page = client.get("/api/v1/docs").text
    for path, operations in client.get("/api/v1/openapi.json").json()["paths"].items():
        for method in operations:
            assert f"{method.upper()} {path}<" in page
