from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError
from django.utils import timezone

from shortener.accounts.tokens import issue_token, use_token
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.models import ApiToken
from shortener.links.create import create_link
from shortener.links.models import Link
from tests.shortener.domains.steps import GO, MAIN_HOST, add_domain, command

NEW = {"url": "https://example.org/new"}


@pytest.fixture
def press(member):
    group = Group.objects.create(name="Press")
    member.groups.add(group, Group.objects.create(name="Sales"))
    return group


@pytest.fixture(autouse=True)
def links(make_link, member, press):
    add_domain(GO)
    make_link(by=Actor(member), slug="own", title="Private")
    make_link(by=Actor(member), slug="press", group=press)
    make_link(by=Actor(member), slug="go", domain=GO)


@pytest.fixture
def token(client):
    """Make a token with these flags, and return a function that calls the API with it."""

    def make(*flags):
        headers = {"Authorization": f"Bearer {command('token', 'member', *flags).strip()}"}

        def call(method, path, body=None):
            options = {} if body is None else {"data": body, "content_type": "application/json"}
            answer = getattr(client, method)(f"/api/v1/{path}", headers=headers, **options)
            return answer.json() if answer.content else {}

        return call

    return make


@pytest.mark.parametrize(
    ("flags", "allowed"), [(["--scope=read"], 3), (["--scope=create"], 6), ([], 8)]
)
def test_each_scope_includes_the_ones_before(token, flags, allowed):
    call = token(*flags)
    answers = [
        *(call("get", "links"), call("get", "links/own"), call("post", "expand", NEW)),
        *(call("post", "links", NEW), call("post", "batch", {"links": [NEW]})),
        call("post", "reports", {"links": ["own"], "reason": "spam"}),
        *(call("patch", "links/own", NEW), call("delete", "links/own")),
    ]
    codes = [answer.get("code") for answer in answers]
    assert codes == [None] * allowed + ["insufficient-scope"] * (8 - allowed)


@pytest.mark.parametrize("is_administrator", [False, True])
def test_token_for_a_group_reaches_only_its_links(token, member, is_administrator):
    member.is_superuser = is_administrator
    member.save()
    call = token("--group=Press")
    assert [each["slug"] for each in call("get", "links?domain=*")["items"]] == ["press"]
    assert "title" not in call("get", "links/own")
    refused = [
        *(call("patch", "links/own", NEW), call("delete", "links/own")),
        *(
            call("patch", "links/press", to | NEW)
            for to in ({"owner": "member"}, {"group": "Sales"})
        ),
        call("post", "links", NEW | {"group": "Sales"}),
        call("post", "batch", {"links": [NEW | {"group": "Sales"}]})["results"][0],
    ]
    assert {answer["code"] for answer in refused} == {"token-limited"}
    assert not Link.objects.filter(**NEW).exists()
    assert call("post", "links", NEW)["group"] == "Press"
    assert call("post", "links", {"url": "example.org/page", "reuse": True})["slug"] == "press"
    assert call("delete", "links/press") == {}


def test_token_for_a_group_never_widens(token, member, press):
    call = token("--group=Press")
    member.groups.remove(press)
    assert call("get", "links")["items"] == []
    assert call("post", "links", NEW)["code"] == "unknown-group"
    press.links.update(group=None)
    press.delete()
    assert call("get", "links")["code"] == "invalid-token"


@pytest.mark.parametrize(
    ("host", "slugs", "other"),
    [(GO, ["go"], f"own?domain={MAIN_HOST}"), (MAIN_HOST, ["press", "own"], f"go?domain={GO}")],
)
def test_token_for_a_domain_reaches_only_its_links(token, host, slugs, other):
    call, elsewhere = token(f"--domain={host}"), other.partition("=")[2]
    assert [each["slug"] for each in call("get", "links?domain=*")["items"]] == slugs
    assert "title" not in call("get", f"links/{other}")
    for answer in (
        call("delete", f"links/{other}"),
        call("get", f"links?domain={elsewhere}"),
        call("post", "links", NEW | {"domain": elsewhere}),
    ):
        assert (answer["status"], host in answer["detail"]) == (403, True)
    assert call("post", "links", NEW | {"domain": host})["domain"] == host


def test_token_works_through_its_last_day(token):
    today = timezone.localdate()
    call = token(f"--expires={today}")
    assert "items" in call("get", "links")
    ApiToken.objects.update(last_day=today - timedelta(days=1))
    assert (call("get", "links")["status"], call("get", "links")["code"]) == (401, "token-expired")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--group=Other"], "not in a group"),
        (["--domain="], "need a name"),
        (["--domain=nowhere.example"], "not one of this service"),
        (["--expires=2001-01-01"], "in the past"),
        (["--expires=soon"], "write a day"),
        (["--yourls", "--scope=read"], "cannot be limited"),
    ],
)
def test_command_names_what_is_wrong(token, flags, cause):
    with pytest.raises(CommandError, match=cause):
        token(*flags)
    assert not ApiToken.objects.exists()


def test_page_makes_a_limited_token_and_shows_its_limits(client, member, press):
    client.force_login(member)
    form = {"name": "Bot", "scope": "create", "group": press.pk, "domain": MAIN_HOST}
    page = client.post("/-/account/tokens", form | {"last_day": "2999-06-30"}, follow=True).text
    row = page.partition("<tbody>")[2]
    for limit in ("Read and create links", "Group: Press", MAIN_HOST, "Until June 30, 2999"):
        assert limit in row

    member.groups.clear()
    assert "Select a valid choice" in client.post("/-/account/tokens", form).text
    assert ApiToken.objects.count() == 1


def test_create_link_keeps_a_tokens_limits_whoever_calls_it(member, press):
    def holder(**limits):
        return Actor(member, token=use_token(issue_token(member, "script", **limits)))

    def refusal(by, **options):
        with pytest.raises(Refusal) as caught:
            create_link(NEW["url"], by=by, **options)
        return caught.value.code

    assert refusal(holder(scope="read")) == "insufficient-scope"
    assert refusal(holder(domain=GO)) == "token-limited"
    assert refusal(holder(group=press), group=Group.objects.get(name="Sales")) == "token-limited"
    assert create_link(NEW["url"], by=holder(group=press, scope="create")).group == press
    revoked = holder()
    member.revoke_tokens()
    assert refusal(revoked) == "invalid-token"
    member.is_active = False
    member.save()
    assert refusal(Actor(member)) == "forbidden"
