import asyncio
import math

import pytest
from django.db import transaction
from django.utils import timezone

from shortener.links.changelog import announce
from shortener.links.models import Change, ChangeCounter
from shortener.links.naming.names import LinkName
from shortener.redirects import changes
from shortener.redirects.cache import Cache
from shortener.redirects.connections import open_connection

TARGET = (1, b"https://example.org/", math.inf)


def test_cache_is_bounded_and_keeps_what_is_in_use():
    cache = Cache(max_bytes=100_000)
    cache.put(LinkName("hot"), TARGET)
    for number in range(5000):
        cache.put(LinkName(f"cold{number}"), TARGET)
        assert cache.get(LinkName("hot"))
    assert len(cache) < 400
    for number in range(100):
        cache.put(LinkName(f"long{number}"), (1, b"x" * 16_000, math.inf))
    assert len(cache) <= 6


def test_eviction_reaches_both_generations():
    cache = Cache(max_bytes=800)
    for slug in "ab":
        cache.put(LinkName(slug), TARGET)
    assert (list(cache.old), list(cache.young)) == ([LinkName("a")], [LinkName("b")])
    for slug in "ab":
        cache.evict(LinkName(slug))
    assert not len(cache)


def log(*slugs, domain=""):
    with transaction.atomic():
        for slug in slugs:
            announce(LinkName(slug, domain))


def restore(number):
    Change.objects.filter(number__gt=number).delete()
    ChangeCounter.objects.update(number=number)


def cached_after(event):
    """Which of `a` and `b` a worker still holds once it has polled after `event`."""

    async def poll():
        database = open_connection(30)
        await follower.poll(database)
        await database.close()

    cache = Cache()
    follower = changes.ChangeFollower(cache)
    log("x", "y")
    asyncio.run(poll())
    for slug in "ab":
        cache.put(LinkName(slug), TARGET)
    event()
    asyncio.run(poll())
    return "".join(name.slug for name in cache.young)


@pytest.mark.parametrize(
    ("event", "left"),
    [
        pytest.param(lambda: None, "ab", id="nothing"),
        pytest.param(lambda: log("a", "c"), "b", id="one link"),
        pytest.param(lambda: log("a", domain="go.example"), "ab", id="on another domain"),
        pytest.param(lambda: log("c", ""), "", id="all links"),
        pytest.param(lambda: log(*["c"] * (changes.MAX_CHANGES_A_POLL + 1)), "", id="too many"),
        pytest.param(lambda: (log("a"), Change.objects.all().delete()), "", id="pruned unseen"),
        pytest.param(lambda: restore(1), "", id="restored"),
        pytest.param(lambda: (restore(1), log("c")), "", id="restored and level again"),
        pytest.param(lambda: (restore(0), log(*"cde")), "", id="restored and ahead"),
        pytest.param(lambda: Change.objects.update(made_at=timezone.now()), "", id="other history"),
    ],
)
def test_poll_evicts_what_changed_or_else_everything(transactional_db, event, left):
    assert cached_after(event) == left
