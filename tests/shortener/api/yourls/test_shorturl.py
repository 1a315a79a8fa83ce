from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.screening import ratelimits

URL = "https://example.org/a?b=c%20d&e#f"


def test_link_is_made_for_the_signer(signed, member):
    answer = signed("shorturl", url=URL, keyword="Menu", title="Lunch")
    link = Link.objects.get(owner=member)
    date = f"{link.created_at:%Y-%m-%d %H:%M:%S}"
    assert answer.status_code == 200
    assert answer.json() == {
        "status": "success",
        "code": "",
        "message": f"{URL} added to database",
        "errorCode": "",
        "statusCode": "200",
        "url": {"keyword": "Menu", "url": URL, "title": "Lunch", "date": date, "ip": ""},
        "title": "Lunch",
        "shorturl": "http://short.example/Menu",
    }


@pytest.mark.parametrize(
    ("parameters", "code", "words"),
    [
        ({"url": ""}, "nourl", "address"),
        ({"url": "javascript:alert(1)"}, "nourl", "javascript"),
        ({"url": "https://bank.example@example.net/"}, "nourl", "example.net"),
        ({"url": "https://example.org/" + "a" * 17_000}, "nourl", "too long"),
        ({"url": "HTTPS://Short.Example./x"}, "noloop", "URL is a short URL"),
        ({"keyword": "TAKEN"}, "keyword", "Short URL TAKEN already exists in database or is"),
        ({"keyword": "admin"}, "keyword", "is reserved"),
        ({"keyword": "a?b"}, "keyword", "cannot contain “?”"),
        ({"keyword": "a\0"}, "keyword", "cannot contain"),
        ({"title": "a\0"}, "invalid-title", "U+0000"),
    ],
)
def test_refusal_has_its_yourls_code_and_names_the_cause(
    signed, make_link, parameters, code, words
):
    make_link(slug="taken")
    answer = signed("shorturl", **{"url": URL} | parameters)
    fields = answer.json()
    if code == "nourl":
        assert fields.pop("message") == "Missing or malformed URL"
    assert words in fields.pop("detail" if code == "nourl" else "message")
    assert fields == {
        "status": "fail",
        "code": f"error:{code}",
        "errorCode": "400",
        "statusCode": "400",
    }
    assert (answer.status_code, Link.objects.count()) == (400, 1)


def test_asking_again_gives_the_earlier_link(signed):
    first = signed("shorturl", url=URL, keyword="first").json()
    for keyword in ("", "first"):
        again = signed("shorturl", url=URL, keyword=keyword)
        assert (again.status_code, again.json()["code"]) == (400, "error:url")
        assert again.json()["url"] == first["url"] | {"clicks": 0}
        assert again.json()["message"].endswith("(short URL: short.example/first)")
    assert signed("shorturl", url=URL, format="simple").text == first["shorturl"]
    assert signed("shorturl", url=URL, keyword="second").json()["status"] == "success"


def test_only_an_own_open_and_lasting_link_is_a_duplicate(signed, call, make_link, member, other):
    make_link(URL, by=Actor(other))
    make_link(URL, by=Actor(member), max_visits=1)
    make_link(URL, by=Actor(member), expires_at=timezone.now() + timedelta(days=1))
    blocked = make_link(URL, by=Actor(member))
    Link.objects.filter(pk=blocked.pk).update(blocked_at=timezone.now())
    for caller in (call, call, signed):
        assert caller("shorturl", url=URL).json()["status"] == "success"


def test_visitors_link_waits_for_review_and_the_answer_says_so(call, settings):
    settings.PLAINLINK_CREATE = "review"
    assert "moderator" in call("shorturl", url=URL).json()["message"]
    assert Link.objects.get().status == "pending"


def test_suspended_member_cannot_create(signed, member):
    member.suspended_at = timezone.now()
    member.save()
    answer = signed("shorturl", url=URL)
    assert (answer.status_code, answer.json()["code"]) == (403, "error:suspended")


def test_creation_is_rate_limited(call, limits_on):
    for _ in range(ratelimits.CREATE.count - 1):
        ratelimits.spend(ratelimits.CREATE, Actor(None, "127.0.0.1"))
    assert call("shorturl", url=URL).status_code == 200
    answer = call("shorturl", url=URL)
    assert (answer.status_code, answer.json()["code"]) == (429, "error:rate-limited")
    assert int(answer["Retry-After"]) > 0


def test_head_request_creates_nothing(client, db):
    assert client.head("/yourls-api.php", {"action": "shorturl", "url": URL}).status_code == 405
    assert not Link.objects.exists()


def test_block_rule_applies_also_to_an_address_shortened_before(signed):
    signed("shorturl", url=URL)
    call_command("block", "--domain=example.org")
    answer = signed("shorturl", url=URL)
    assert (answer.status_code, answer.json()["code"]) == (400, "error:blocked-destination")
