"""Schemathesis sends valid and invalid requests made from the OpenAPI document."""

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, given, settings, strategies
from schemathesis import GenerationMode, checks

from shortener.api.root import api
from shortener.identity.actors import Actor
from tests.support.members import bearer

CALLS = [
    (method.upper(), path)
    for path, operations in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in operations
]
# Chance alone would hardly ever get past the first check of a request.
PLAUSIBLE = {
    "slug": ["mine", "theirs"],
    "url": ["example.org", "https://exаmple.com/", "http://short.example/mine", "mailto:a@b.c"],
    "links": [["mine"], ["http://short.example/theirs", "nothing"]],
}
BATCHES = [[{"url": url, "reuse": True} for url in PLAUSIBLE["url"]]]


@pytest.fixture
def schema(db):
    # As Django's own test client does, so that requests stay in the test's transaction.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def test_document_has_every_call_of_the_api():
    assert {path for _method, path in CALLS} == {
        f"/api/v1/{name}" for name in ("links", "links/{slug}", "batch", "expand", "reports")
    } | {"/api/v1/check", "/api/v1/clicks", "/api/v1/checks/{slug}", "/api/v1/history/{slug}"}


@pytest.mark.parametrize("examples", [20, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("method", "path"), CALLS)
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(
    schema, member, make_link, method, path, examples, request
):
    if "/checks/" in path:
        # This call is refused while the fetcher is off. It only schedules, so nothing is fetched.
        request.getfixturevalue("loopback")
    make_link(by=Actor(member), slug="mine")
    make_link(slug="theirs")
    callers = strategies.sampled_from([bearer(member), {}])
    operation = schema[path][method]
    cases = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]
    statuses = set()

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategies.one_of(cases), callers, strategies.data())
    def send(case, headers, data):
        if (method, path) == ("POST", "/api/v1/links") and isinstance(case.body, dict):
            # The schema leaves `url` optional, because a reserved link has none.
            case.body.setdefault("url", None)
        for part in (case.path_parameters, case.body):
            for name in sorted(PLAUSIBLE.keys() & part.keys()) if isinstance(part, dict) else ():
                plausible = BATCHES if path.endswith("/batch") else PLAUSIBLE[name]
                part[name] = data.draw(strategies.sampled_from([*plausible, part[name]]))
        if headers:
            case.headers.update(headers)
        else:
            case.headers.pop("Authorization", None)
        with transaction.atomic():
            response = case.call()
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        case.validate_response(
            response,
            checks=[
                checks.not_a_server_error,
                checks.status_code_conformance,
                checks.content_type_conformance,
                checks.response_schema_conformance,
            ],
        )

    send()
    assert min(statuses) < 300 < max(statuses)
