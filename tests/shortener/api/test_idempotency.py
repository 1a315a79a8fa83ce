import pytest

from shortener.links.models import Link
from shortener.moderation.models import Report
from tests.support.members import bearer, new_member

pytestmark = pytest.mark.django_db

MENU = {"url": "https://example.org/menu"}


@pytest.fixture
def call(client):
    def post(body=MENU, token=None, key="one", path="links", **more):
        headers = {"Idempotency-Key": key, **(token or {})}
        return client.post(f"/api/v1/{path}", body, "application/json", headers=headers, **more)

    return post


def test_key_belongs_to_one_token_and_one_content(call, member):
    token = bearer(member)
    first, second = call(token=token), call(token=token)
    assert (second.status_code, second.json()) == (201, first.json())
    assert second["Idempotent-Replayed"] == "true"
    other = call(MENU | {"title": "Other"}, token)
    assert (other.status_code, other.json()["code"]) == (422, "idempotency-key-reused")
    assert call(token=bearer(new_member("ada"))).json()["owner"] == "ada"
    assert Link.objects.count() == 2
    member.api_tokens.all().delete()
    revoked = call(token=token)
    assert (revoked.status_code, revoked["WWW-Authenticate"]) == (401, "Bearer")


def test_guessed_key_yields_no_manage_link(call):
    first = call().json()
    assert first.pop("manage_url")
    assert call().json() == first
    assert call(REMOTE_ADDR="192.0.2.7").json()["slug"] != first["slug"]


def test_refused_call_leaves_its_key_free(call):
    assert call({"url": ""}).status_code == 422
    assert call().status_code == 201


def test_report_counts_once(call, make_link):
    body = {"links": [make_link().slug], "reason": "spam"}
    assert [call(body, path="reports").status_code for _twice in range(2)] == [202, 202]
    assert Report.objects.count() == 1


@pytest.mark.parametrize("key", ["", "k" * 256, "schlüssel"])
def test_bad_key_is_refused(call, key):
    assert call(key=key).json()["code"] == "invalid-idempotency-key"


def test_reference_names_the_header(client):
    calls = client.get("/api/v1/openapi.json").json()["paths"]
    assert calls["/api/v1/links"]["post"]["parameters"][-1]["name"] == "Idempotency-Key"
    assert not calls["/api/v1/expand"]["post"]["parameters"]
