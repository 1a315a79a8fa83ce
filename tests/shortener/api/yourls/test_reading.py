import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from shortener.api.yourls import reading
from shortener.clicks.models import ClickTotal
from shortener.identity.actors import Actor
from shortener.links.models import Link


@pytest.fixture(autouse=True)
def links(make_link, member, other):
    for slug, owner, clicks in [
        ("a", member, 3),
        ("b", member, 7),
        ("c", member, 0),
        ("x", other, 90),
    ]:
        link = make_link(f"https://example.org/{slug}", Actor(owner), slug=slug, title=slug * 3)
        if clicks:
            ClickTotal.objects.create(link=link, clicks=clicks, bot_clicks=1000)


def listed(answer):
    return "".join(link["shorturl"][-1] for link in answer.json().get("links", {}).values())


@pytest.mark.parametrize("text", ["a", "A", "http://short.example/a", "short.example/a+"])
def test_expand_takes_a_keyword_or_a_short_url(signed, text):
    assert signed("expand", shorturl=text).json() == {
        "keyword": "a",
        "shorturl": "http://short.example/a",
        "longurl": "https://example.org/a",
        "title": "aaa",
        "message": "success",
        "statusCode": "200",
    }


def test_anyone_may_expand_but_the_title_is_the_owners(call):
    fields = call("expand", shorturl="a").json()
    assert (fields["longurl"], fields["title"]) == ("https://example.org/a", "")


@pytest.mark.parametrize("text", ["", "nothing", "a\0", "https://elsewhere.example/a"])
@pytest.mark.parametrize(
    ("action", "field"), [("expand", "errorCode"), ("url-stats", "statusCode")]
)
def test_unknown_link_is_not_found(signed, action, field, text):
    answer = signed(action, shorturl=text)
    assert (answer.status_code, answer.json()[field]) == (404, "404")
    assert answer.json()["message"] == "Error: short URL not found"


@pytest.mark.parametrize("fact", ["blocked_at", "deleted_at", "expires_at", "review_reason"])
def test_no_action_reveals_where_a_closed_link_led(signed, fact):
    value = "new" if fact == "review_reason" else timezone.now()
    Link.objects.filter(slug="a").update(**{fact: value})
    assert signed("expand", shorturl="a").status_code == 404
    for action in ("expand", "url-stats", "stats"):
        assert "example.org/a" not in signed(action, shorturl="a", limit=10).text


def test_url_stats_counts_people(signed):
    assert signed("url-stats", shorturl="b").json()["link"] == {
        "shorturl": "http://short.example/b",
        "url": "https://example.org/b",
        "title": "bbb",
        "timestamp": f"{Link.objects.get(slug='b').created_at:%Y-%m-%d %H:%M:%S}",
        "ip": "",
        "clicks": 7,
    }


def test_counts_are_the_callers_own(signed):
    refused = signed("url-stats", shorturl="x")
    assert (refused.status_code, "link" in refused.json()) == (403, False)
    totals = {"total_links": 3, "total_clicks": 10}
    assert signed("db-stats").json()["db-stats"] == signed("stats").json()["stats"] == totals


def test_counts_include_the_callers_groups(signed, member):
    group = Group.objects.create(name="Library")
    member.groups.add(group)
    Link.objects.filter(slug="x").update(owner=None, group=group)
    assert signed("url-stats", shorturl="x").json()["link"]["clicks"] == 90
    assert listed(signed("stats", limit=1)) == "x"


def test_moderator_sees_all(signed, promote):
    promote()
    Link.objects.filter(slug="x").update(blocked_at=timezone.now())
    assert signed("url-stats", shorturl="x").json()["link"]["url"] == "https://example.org/x"
    assert signed("db-stats").json()["db-stats"] == {"total_links": 4, "total_clicks": 100}


@pytest.mark.parametrize("action", ["url-stats", "stats", "db-stats"])
def test_visitor_sees_no_counts(call, action):
    answer = call(action, shorturl="a", limit=5)
    assert (answer.status_code, answer.json()["message"]) == (403, "Please log in")


@pytest.mark.parametrize(
    ("parameters", "slugs"),
    [
        ({"limit": 5}, "bac"),
        ({"limit": 2, "filter": "bottom"}, "ca"),
        ({"limit": 5, "filter": "last"}, "cba"),
        ({"limit": 1, "start": 1, "filter": "unheard-of"}, "a"),
        ({"limit": "9" * 18}, "bac"),
        ({"limit": "9" * 18, "start": "9" * 18}, ""),
        ({"limit": 0}, ""),
        ({}, ""),
    ],
)
def test_stats_are_sorted_and_paged(signed, parameters, slugs):
    answer = signed("stats", **parameters)
    assert listed(answer) == slugs
    assert ("links" in answer.json()) == bool(slugs)


@pytest.mark.parametrize("name", ["rand", "random"])
def test_random_order_lists_each_link_once(signed, name):
    answer = signed("stats", filter=name, limit=5)
    assert sorted(listed(answer)) == ["a", "b", "c"]
    assert list(answer.json()["links"]) == ["link_1", "link_2", "link_3"]


@pytest.mark.parametrize("limit", ["-1", "0", ""])
def test_limit_below_one_gives_the_totals_alone(signed, limit):
    answer = signed("stats", limit=limit, start="-5").json()
    assert "links" not in answer
    assert answer["stats"] == signed("db-stats").json()["db-stats"]


@pytest.mark.parametrize("text", ["--1", "ten", "²", "9" * 5000])
def test_bad_number_is_named(signed, text):
    answer = signed("stats", limit=text)
    assert answer.status_code == 400
    assert "“limit”" in answer.json()["message"]


def test_answer_past_the_limit_is_refused_and_never_cut_short(signed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINKS", 2)
    assert signed("stats", limit=3).json()["code"] == "error:too-many-links"
    assert listed(signed("stats", limit=3, start=1)) == "ac"


def test_version(call):
    assert call("version").json() == {"version": "1.10.4"}
    assert call("version", db=1).json() == {"version": "1.10.4", "db_version": "507"}
