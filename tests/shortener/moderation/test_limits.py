import time

import pytest

from shortener.clicks.models import ClickTotal
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.create import name_link
from shortener.links.models import AuditEntry, Link
from shortener.moderation.release import release
from shortener.screening import ratelimits
from shortener.screening.models import RateCount
from tests.shortener.moderation.steps import add_rule, only, report

ONCE = ratelimits.Limit("test", 1)


@pytest.fixture
def clock(db, settings, monkeypatch):
    """Rate limits are on, and no window ends unless the test says so."""
    settings.PLAINLINK_RATE_LIMIT = True
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("198.51.100.9", "::ffff:198.51.100.9", "198.51.100.10"),
        ("2001:db8:0:1::1", "2001:db8:0:1:ffff::2", "2001:db8:0:2::1"),
    ],
)
def test_limit_counts_an_address_or_an_ipv6_network(clock, first, same, other):
    ratelimits.spend(ONCE, Actor(address=first))
    ratelimits.spend(ONCE, Actor(address=other))
    with pytest.raises(Refusal, match="too many requests"):
        ratelimits.spend(ONCE, Actor(address=same))


def test_keys_differ_between_windows_and_expire_with_them(clock):
    for _window in range(2):
        ratelimits.spend(ONCE, Actor(address="198.51.100.9"))
        clock[0] += ONCE.seconds
    assert RateCount.objects.count() == 2
    ratelimits.prune_rate_counts()
    assert not RateCount.objects.exists()


def test_reports_are_limited_with_a_time_to_retry(clock, client, make_link):
    body = {"links": [make_link().slug], "reason": "spam"}
    answers = [client.post("/api/v1/reports", body, "application/json") for _ in range(61)]
    assert [answer.status_code for answer in answers] == [202] * 60 + [429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 600


@pytest.mark.parametrize("slug", ["login", "LOGIN", "lоgin"])
def test_reserved_slug_is_the_operators_alone(make_link, member, settings, slug):
    settings.PLAINLINK_RESERVED_SLUGS = ["login"]
    with pytest.raises(Refusal) as caught:
        make_link(slug=slug, by=Actor(member))
    assert caught.value.code == "reserved-slug"
    assert make_link(slug=slug).slug == slug


def test_chosen_slugs_can_be_kept_for_members(make_link, member, settings):
    settings.PLAINLINK_CHOSEN_SLUGS = "members"
    with pytest.raises(Refusal, match="Only members"):
        make_link(slug="menu", by=Actor())
    assert make_link(by=Actor()).status == make_link(slug="menu", by=Actor(member)).status


def test_only_a_slug_that_no_person_clicked_is_released(moderator, make_link):
    unused, crawled, clicked = (make_link(slug=slug) for slug in ("unused", "crawled", "clicked"))
    only(make_link(slug="spent", max_visits=2)).update(visits_left=1)
    ClickTotal.objects.create(link=crawled, bot_clicks=3)
    ClickTotal.objects.create(link=clicked, clicks=1)
    report(unused)
    add_rule("example.org")
    chosen = {"_selected_action": [link.pk for link in Link.objects.all()], "reason": "Squatting"}
    moderator.post("/admin/shortener/link/", chosen | {"action": "release"})
    assert {link.slug for link in Link.objects.all()} == {"clicked", "spent"}
    assert AuditEntry.objects.filter(subject="unused → https://example.org/page").exists()
    assert make_link("example.net", slug="unused").status == "active"


def test_released_claim_passes_to_an_imported_sibling(make_link):
    holder, sibling = make_link(slug="aB"), make_link()
    name_link(sibling, "Ab")
    sibling.claim = None
    sibling.save()
    assert release(only(holder), by=OPERATOR) == 1
    with pytest.raises(Refusal) as caught:
        make_link(slug="ab")
    assert caught.value.code == "slug-taken"
