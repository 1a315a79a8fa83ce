import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.models import Link, LinkEvent
from shortener.moderation.rules import add_rules
from shortener.moderation.targets import rule_for
from shortener.screening import ratelimits
from tests.support.members import bearer

pytestmark = pytest.mark.django_db
CARRIER = "https://example.org/out?url=https://bad.example.net/"
WRAPPED = "https://www.google.com/url?q=https://bad.example.net/"


@pytest.fixture
def post(member):
    client = Client(headers=bearer(member))
    return lambda path, body, **headers: client.post(
        f"/api/v1/{path}", body, "application/json", headers=headers
    )


@pytest.fixture
def batch(post):
    def send(*entries):
        response = post("batch", {"links": entries})
        assert response.status_code == 200, response.text
        return response.json()["results"]

    return send


@pytest.fixture
def surroundings(member, make_link):
    member.groups.add(Group.objects.create(name="Press"))
    make_link("https://example.org/old", by=Actor(member), slug="old", tags=["kept"])
    add_rules([rule_for("bad.example.net", "block")], by=OPERATOR)


ENTRIES = [
    {"url": "example.org/a", "slug": "menu", "tags": ["a", "b"], "title": "T", "max_visits": 3},
    {"url": "example.org/b", "slug": "menu"},
    {"url": "example.org/b", "slug": "MENU"},
    {"url": "example.org/b", "slug": "Old"},
    {"url": "bad.example.net", "slug": "second-try"},
    {"url": "example.org/c?utm_source=x", "slug": "second-try", "remove_tracking": True},
    {"url": "example.org/c", "reuse": True},
    {"url": "example.org/old", "reuse": True},
    {"url": "example.org/d", "slug": "press", "group": "Press", "may_trace": False},
    {"url": "example.org/d", "group": "Strangers"},
    {"url": WRAPPED},
    {"url": WRAPPED.replace("bad", "good"), "slug": "wrapped"},
    {"url": CARRIER, "slug": "carrier"},
    {"url": "short.example/old", "reuse": True},
    {"url": "example.org", "slug": "admin"},
    {"url": "example.org", "expires": "never"},
    {"url": "example.org", "tags": [1] * 2000},
    {"url": 5},
    {},
    "example.org",
]


def test_each_entry_gets_what_the_single_call_gives(post, batch, surroundings):
    def stored():
        fields = ("slug", "url", "review_reason", "group", "creator", "tags__name", "stops__url")
        return set(Link.objects.values_list(*fields))

    with transaction.atomic():
        singles = [post("links", json.dumps(entry)).json() for entry in ENTRIES]
        stored_singly = stored()
        transaction.set_rollback(True)
    results = batch(*ENTRIES)
    assert [each | {"created_at": 0} for each in results] == [
        each | {"created_at": 0} for each in singles
    ]
    assert stored() == stored_singly
    assert [each.get("code") or each["slug"] for each in results] == [
        *("menu", "slug-taken", "slug-taken", "slug-taken", "blocked-destination", "second-try"),
        *("second-try", "old", "press", "unknown-group", "blocked-destination", "wrapped"),
        *("carrier", "own-host", "reserved-slug", *["invalid-request"] * 5),
    ]
    assert results[12]["status"] == "pending"


def test_a_large_batch_takes_as_many_queries_as_a_smaller_one(batch, surroundings, settings):
    settings.PLAINLINK_PROTECTED_SITES = ["examplebank.com"]

    def queries(size):
        entries = [
            entry
            for n in range(size)
            for entry in (
                {"url": f"{CARRIER}{n}", "slug": f"s{size}-{n}", "tags": ["t"], "group": "Press"},
                {"url": f"https://examplebank.com.n{n}.example.org/", "group": f"none {n}"},
                {"url": f"https://examplebank-login.org/{n}", "reuse": True},
                {"url": f"bad.example.net/{n}"},
                {"url": "example.org/old", "reuse": True},
            )
        ]
        with CaptureQueriesContext(connection) as captured:
            assert sum("slug" in each for each in batch(*entries)) == 3 * size
        # On SQLite, Django splits a large INSERT to stay within the limit on parameters.
        split = ("INSERT",) if connection.vendor == "sqlite" else ()
        return sum(not query["sql"].startswith(split) for query in captured)

    queries(1)
    assert queries(50) == queries(70) < 30


def test_a_batch_is_one_operation_and_is_listed_in_its_order(batch):
    made = [each["slug"] for each in batch(*({"url": f"example.org/{n}"} for n in range(60)))]
    assert list(Link.objects.order_by("created_at").values_list("slug", flat=True)) == made
    assert len({event.operation for event in LinkEvent.objects.all()}) == 1


def test_traces_are_spread_over_time_across_batches(batch):
    batch(*[{"url": "example.org"}] * 30, {"url": "example.org", "may_trace": False})
    batch(*[{"url": "example.org"}] * 30)
    due = sorted(Link.objects.filter(may_trace=True).values_list("trace_due_at", flat=True))
    assert [b - a for a, b in pairwise(due)] == [timedelta(seconds=1)] * 59
    assert due[0] <= timezone.now() + timedelta(seconds=1)
    assert Link.objects.get(may_trace=False).trace_due_at is None


def test_the_quota_counts_links_and_a_refused_batch_uses_none(post, batch, settings, monkeypatch):
    settings.PLAINLINK_RATE_LIMIT = True
    monkeypatch.setattr(ratelimits, "CREATE_IN_BULK", ratelimits.Limit("bulk", 1, seconds=10**9))
    entry = {"url": "example.org"}
    assert post("batch", {"links": [entry] * 11}).status_code == 429
    batch(*[entry] * 7, {"url": ""})
    refused = post("batch", {"links": [entry] * 4})
    assert (refused.status_code, refused.json()["code"]) == (429, "rate-limited")
    assert "10 links" in refused.json()["detail"]
    assert int(refused["Retry-After"]) > 0
    batch(*[entry] * 3)
    assert post("links", entry).status_code == 201
    assert Link.objects.count() == 11


def test_a_repeated_batch_makes_its_links_once(post):
    body, key = {"links": [{"url": "example.org"}, {"url": ""}]}, {"Idempotency-Key": "k"}
    assert post("batch", body, **key).json() == post("batch", body, **key).json()
    assert Link.objects.count() == 1


def test_a_batch_needs_a_member_in_good_standing_and_at_most_1000_entries(client, post, member):
    body = {"links": [{"url": "example.org"}]}
    assert client.post("/api/v1/batch", body, "application/json").json()["code"] == "token-required"
    assert post("batch", {"links": []}).json() == {"results": []}
    too_many = post("batch", {"links": body["links"] * 1001})
    assert too_many.status_code == 422
    assert "1001 entries; the limit is 1000" in too_many.json()["detail"]
    member.suspended_at = timezone.now()
    member.save()
    assert post("batch", body).status_code == 403
    assert not Link.objects.exists()


def test_rival_batches_each_get_a_slug_once(transactional_db, member):
    headers = bearer(member)
    entries = [{"url": "example.org", "slug": f"s{n}"} for n in range(200)]

    def send(links):
        try:
            body = {"links": [*links, {"url": "example.org", "tags": ["own"]}]}
            answer = Client().post("/api/v1/batch", body, "application/json", headers=headers)
            return answer.json()["results"]
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(send, [entries, entries[::-1], entries[50:150]]))
    assert [results[-1]["tags"] for results in answers] == [["own"]] * 3
    contested = [each for results in answers for each in results[:-1]]
    assert sorted(each["slug"] for each in contested if "slug" in each) == sorted(
        entry["slug"] for entry in entries
    )
    assert {each["code"] for each in contested if "code" in each} == {"slug-taken"}
    assert Link.objects.count() == 203


@pytest.mark.parametrize(
    "asked",
    [
        {"max_visits": 1},
        {"expires_at": "2090-01-01T12:00:00Z"},
        {"preview_first": True},
        {"group": "Press"},
    ],
)
def test_reuse_never_gives_a_link_that_lacks_what_was_asked_for(surroundings, batch, asked):
    for address in ("example.org/old", "example.org/new"):
        plain = {"url": address, "reuse": True}
        first, limited, again = batch(plain, plain | asked, plain | asked)
        assert asked.items() <= limited.items()
        assert first["slug"] != limited["slug"] == again["slug"] == batch(plain | asked)[0]["slug"]
