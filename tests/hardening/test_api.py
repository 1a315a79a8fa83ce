"""Hostile values in everything that the OpenAPI document lists."""

import json
from dataclasses import replace

import pytest

from tests.hardening.discovery import explore, path_for, routes
from tests.hardening.sender import Request
from tests.hardening.values import CHARSETS, JSON_SUFFIXES, JSON_VALUES, spoilt

JSON = "application/json"
REQUIRED = {
    "message": "See example.org",
    "url": "https://example.org/api",
    "links": ["active"],
    "reason": "spam",
}
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"]
# A member's calls already take every value to the database.
OTHER_ROLES = [
    pytest.param(role, marks=pytest.mark.database_independent) for role in ("visitor", "admin")
]


def operations(sender):
    """Each call that is in order, with its query parameters and its body's schema."""
    document = sender.send(Request("GET", "/api/v1/openapi.json")).json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            names = [each["name"] for each in operation["parameters"] if each["in"] == "query"]
            schema = {}
            if body := operation.get("requestBody"):
                name = body["content"][JSON]["schema"]["$ref"].rpartition("/")[2]
                schema = document["components"]["schemas"][name]
            call = Request(method.upper(), path.format(slug="active"), body=b"", content_type=JSON)
            yield call, names, schema


def bodies(schema):
    valid = {name: REQUIRED[name] for name in schema.get("required", [])}
    yield from ((f"{text[:20]} as the body", text) for text in JSON_VALUES)
    for suffix in JSON_SUFFIXES:
        yield f"{suffix[:9]!a} as a name", json.dumps(valid | {suffix: 1})
    for name in schema["properties"]:
        start = REQUIRED["url"] if name in ("url", "base") else ""
        texts = [start + suffix for suffix in JSON_SUFFIXES]
        for text in [*JSON_VALUES, *map(json.dumps, texts + [[each] for each in texts])]:
            yield f"{text[:40]} in {name}", json.dumps(valid | {name: "?"}).replace('"?"', text)


@pytest.mark.slow
@pytest.mark.parametrize("role", ["member", *OTHER_ROLES])
def test_no_value_breaks_a_call_or_the_pages_that_show_it(world, role):
    sender = world.sender(role)
    for call, names, schema in operations(sender):
        for name in names:
            for kind, value in spoilt():
                sender.send(call.having("query", name, value), f"{kind} in {name}")
        if schema:
            for trial, text in bodies(schema):
                sender.send(replace(call, body=text.encode()), trial)
                if (call.method, call.path) == ("POST", "/api/v1/links"):
                    batch = replace(call, path="/api/v1/batch")
                    entries = f'{{"links": [{text}]}}'
                    sender.send(replace(batch, body=entries.encode()), f"entry: {trial}")
            for charset in CHARSETS:
                kind = f"{JSON}; charset={charset}"
                sender.send(replace(call, body=b'{"url": "\xff"}', content_type=kind), charset)
    assert sender.stored
    for (_path, trial), call in list(sender.stored.items()):
        sender.send(call, trial, keep=True)
    list(explore(sender, world))
    assert not sender.faults, sender.report()


def test_every_wrong_method_gets_a_problem_document(world):
    sender = world.sender("member")
    sender.client.handler.enforce_csrf_checks = True
    paths = [path_for(*route, world.samples) for route in routes() if route[0].startswith("/api/")]
    statuses = set()
    for path in [*paths, "/api/", "/api/v2/links"]:
        for method in METHODS:
            response = sender.send(Request(method, path, body=b"{}", content_type=JSON))
            statuses.add(response.status_code)
            assert response.status_code != 405 or method not in response["Allow"]
    assert 405 in statuses
    assert not sender.faults, sender.report()
