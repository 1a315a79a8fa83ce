import asyncio
import random
from datetime import UTC, date, datetime

import pytest
from django.db.models import Sum

from shortener.clicks.models import (
    MAX_SITES_A_DAY,
    OTHER_SITES,
    ClickTotal,
    DailyClicks,
    ReferrerClicks,
)
from shortener.redirects import tally as tally_module
from shortener.redirects.connections import Unavailable, open_connection
from shortener.redirects.counts import count_click
from shortener.redirects.spool import spool, store_spooled_clicks
from shortener.redirects.tally import Tally
from shortener.redirects.visitors import AUTOMATED, DIRECT

pytestmark = pytest.mark.django_db(transaction=True)

NOON = datetime(2030, 6, 1, 12, tzinfo=UTC).timestamp()


def flush(tally):
    async def run():
        await tally.flush()
        await tally.database.close()

    asyncio.run(run())


def lose_next_answer(database):
    async def run(*statements):
        del database.run
        await database.run(*statements)
        raise Unavailable

    database.run = run


@pytest.fixture
def tally():
    return Tally(open_connection(30))


def test_click_belongs_to_the_local_day_on_which_it_happened(tally, settings):
    settings.TIME_ZONE = "Europe/Vienna"
    midnight = datetime(2030, 6, 1, 22, tzinfo=UTC).timestamp()
    tally.add(1, "example.org", midnight - 0.001)
    tally.add(1, DIRECT, midnight)
    tally.add(1, AUTOMATED, midnight)
    flush(tally)
    assert list(DailyClicks.objects.order_by("day").values_list("day", "clicks", "bot_clicks")) == [
        (date(2030, 6, 1), 1, 0),
        (date(2030, 6, 2), 1, 1),
    ]
    assert list(ClickTotal.objects.values_list("clicks", "bot_clicks")) == [(2, 1)]


def test_sites_beyond_the_bound_are_summed_and_known_ones_go_on_counting(tally):
    tally.add(1, "first.example", NOON)
    for round_ in range(3):
        flush(tally)
        for number in range(40):
            tally.add(1, f"site{round_}-{number}.example", NOON)
    tally.add(1, "first.example", NOON)
    tally.add(2, "late.example", NOON)
    flush(tally)
    sites = dict(ReferrerClicks.objects.filter(link_id=1).values_list("site", "clicks"))
    assert (len(sites), sum(sites.values())) == (MAX_SITES_A_DAY + 1, 122)
    assert sites["first.example"] == 2
    assert ReferrerClicks.objects.get(link_id=2).site == "late.example"


def test_flood_of_sites_does_not_grow_in_memory(tally, monkeypatch):
    monkeypatch.setattr(tally_module, "MAX_NAMED_SUMS", 10)
    for number in range(1000):
        tally.add(1, f"site{number}.example", NOON)
    assert (len(tally.sums), tally.unflushed) == (11, 1000)
    flush(tally)
    assert ReferrerClicks.objects.get(site=OTHER_SITES).clicks == 990


def test_flush_whose_answer_is_lost_counts_once(tally):
    tally.add(1, DIRECT, NOON)
    lose_next_answer(tally.database)
    flush(tally)
    assert (ClickTotal.objects.get().clicks, tally.unflushed) == (1, 1)
    tally.add(1, DIRECT, NOON)
    flush(tally)
    assert (ClickTotal.objects.get().clicks, tally.unflushed) == (2, 0)


def test_spooled_clicks_count_once_however_often_they_are_stored(tally):
    tally.add(1, "example.org", NOON)
    tally._seal()
    for _ in range(2):
        spool(tally.unconfirmed)
        store_spooled_clicks()
    assert ClickTotal.objects.get().clicks == ReferrerClicks.objects.get().clicks == 1


def test_workers_that_flush_the_same_links_never_deadlock():
    async def work(seed):
        tally, order = Tally(open_connection(30)), random.Random(seed)
        for _ in range(10):
            for link_id in order.sample(range(300), 300):
                tally.add(link_id, f"site{order.randrange(3)}.example", NOON)
            await tally.flush()
            assert not tally.is_failing
        await tally.database.close()

    async def together():
        await asyncio.gather(*map(work, range(4)))

    asyncio.run(together())
    count_click(0, "site0.example")
    for model in (ClickTotal, DailyClicks, ReferrerClicks):
        assert model.objects.aggregate(sum=Sum("clicks"))["sum"] == 12_001
