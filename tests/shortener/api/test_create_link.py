import pytest
from django.utils import timezone

from shortener.links.models import Link

pytestmark = pytest.mark.django_db


def post(client, body):
    return client.post("/api/v1/links", body, content_type="application/json")


def test_created_link_can_be_read_by_anyone(client):
    created = post(client, {"url": "http://3276204226/", "slug": "ü"})
    assert created.status_code == 201
    link = client.get("/api/v1/links/ü").json()
    assert link.items() <= created.json().items()
    assert link["short_url"] == "http://short.example/%C3%BC"
    assert link["preview_url"] == "http://short.example/%C3%BC+"
    assert (link["url"], link["status"]) == ("http://195.70.232.194/", "active")
    assert {"obfuscated-host", "ip-host"} <= {finding["code"] for finding in link["findings"]}


def test_blocked_link_does_not_tell_where_it_went(client, make_link):
    make_link("https://hidden.example/", slug="x")
    Link.objects.update(blocked_at=timezone.now())
    response = client.get("/api/v1/links/x")
    assert response.json()["status"] == "blocked"
    assert "hidden.example" not in response.text


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"url": "example.org", "slug": "TAKEN"}, 409, "slug-taken"),
        ({"url": "example.org", "slug": "admin"}, 422, "reserved-slug"),
        ({"url": "example.org", "slug": "a/b"}, 422, "invalid-slug"),
        ({"url": "short.example/x"}, 422, "own-host"),
        ({"url": "example.org/" + "x" * 17_000}, 422, "too-long"),
        ({"url": 5}, 422, "invalid-request"),
        ({}, 422, "invalid-request"),
        ("[1]", 422, "invalid-request"),
        ("{", 400, "bad-request"),
    ],
)
def test_error_is_a_problem_document(client, make_link, body, status, code):
    make_link(slug="taken")
    response = post(client, body)
    assert response["Content-Type"] == "application/problem+json"
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.json()["detail"]


@pytest.mark.parametrize("path", ["/api/v1/links/nothing", "/api/v1/nothing"])
def test_unknown_link_or_call_is_a_problem_document(client, path):
    response = client.get(path)
    assert (response.status_code, response.json()["code"]) == (404, "not-found")
