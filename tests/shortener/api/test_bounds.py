"""Bodies that fit into 1 MiB, but hold far more than any call or form takes."""

import json
import tracemalloc

import pytest

from shortener.api.bodies import Body
from shortener.api.root import api
from shortener.identity.actors import Actor
from tests.support.members import bearer

URL = {"url": "example.org"}
FIELDS = dict.fromkeys(map(str, range(100_000)), 0)
WORDS = "ab " * 330_000
CALLS = ["POST links", "PATCH links/mine", "POST batch", "POST expand", "POST reports"]


@pytest.fixture
def refusal(client, member, make_link):
    make_link(by=Actor(member), slug="mine")
    headers = bearer(member)
    client.get("/api/v1/links", headers=headers)

    def send(call, body):
        method, path = call.split()
        text = body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))
        tracemalloc.start()
        try:
            answer = client.generic(
                method, f"/api/v1/{path}", text, "application/json", headers=headers
            )
            assert tracemalloc.get_traced_memory()[1] < 20_000_000
        finally:
            tracemalloc.stop()
        assert len(answer.content) < 500
        return f"{answer.status_code} {answer.json()['code']} {answer.json()['detail']}"

    return send


@pytest.mark.parametrize("call", CALLS)
def test_every_call_bounds_fields_nesting_and_numbers(refusal, call):
    assert "100000 fields; the limit is 100." in refusal(call, FIELDS)
    assert "nested too deeply" in refusal(call, "[" * 500_000)
    assert "more than 4300 digits" in refusal(call, "9" * 500_000)
    assert refusal(call, [1] * 500_000).startswith("422 invalid-request")


def test_a_huge_list_or_text_is_refused_with_its_limit(refusal):
    for call in CALLS[:2]:
        assert "500000 entries; the limit is 50." in refusal(call, URL | {"tags": [1] * 500_000})
        assert "invalid-tags" in refusal(call, URL | {"tags": list(FIELDS)[:51]})
        assert "the limit is 500." in refusal(call, URL | {"title": WORDS})
        assert "too-long" in refusal(call, {"url": WORDS})
        assert "invalid-request" in refusal(call, URL | {WORDS: 1})
    assert "the limit is 500." in refusal("POST reports", {"links": [1] * 500_000})
    assert "the limit is 1000." in refusal("POST batch", {"links": [1] * 500_000})


def test_every_body_is_bounded():
    def names(base):
        return {name for each in base.__subclasses__() for name in (each.__name__, *names(each))}

    paths = api.get_openapi_schema(path_prefix="/")["paths"].values()
    bodies = [call.get("requestBody") for calls in paths for call in calls.values()]
    taken = [body["content"]["application/json"]["schema"]["$ref"] for body in bodies if body]
    assert {each.rpartition("/")[2] for each in taken} <= names(Body)


def test_the_form_refuses_endless_tags(client, db):
    page = client.post("/", URL | {"tags": "a," * 400_000})
    assert "at most 50 tags" in page.text
