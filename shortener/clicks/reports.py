"""The clicks of many links in a range of days. The database adds up the stored sums."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from django.db.models import CharField, QuerySet, Sum
from django.db.models.functions import Cast, Left

from shortener.clicks.chart import Period
from shortener.clicks.models import ClickTotal, DailyClicks, ReferrerClicks
from shortener.clicks.ranges import DayRange
from shortener.clicks.statistics import Statistics, referring_sites
from shortener.database.bulk import any_of
from shortener.links.models import Link, links_by_id

LINKS_SHOWN = 10


def clicks_by_day(links: QuerySet[Link], span: DayRange) -> list[Period]:
    """One entry for every day of the range, with or without clicks."""
    sums = DailyClicks.objects.filter(**_within(links, span)).values_list("day")
    counted = {row[0]: Period(*row) for row in sums.annotate(Sum("clicks"), Sum("bot_clicks"))}
    return [counted.get(day, Period(day, 0, 0)) for day in span.days()]


def range_statistics(links: QuerySet[Link], span: DayRange) -> Statistics:
    days = clicks_by_day(links, span)
    people: Counter[date] = Counter()
    bots: Counter[date] = Counter()
    for day in days:
        people[day.start.replace(day=1)] += day.clicks
        bots[day.start.replace(day=1)] += day.bot_clicks
    sites, referred = referring_sites(ReferrerClicks.objects.filter(**_within(links, span)))
    return Statistics(
        clicks=people.total(),
        bot_clicks=bots.total(),
        days=days,
        months=[Period(month, people[month], bots[month]) for month in reversed(people)],
        sites=sites,
        other_sites=referred - sum(clicks for _site, clicks in sites),
        direct=max(0, people.total() - referred),
    )


def top_links(links: QuerySet[Link], span: DayRange) -> list[tuple[Link, int]]:
    """The links that people clicked most, each with its clicks."""
    sums = DailyClicks.objects.filter(**_within(links, span)).values_list("link_id")
    ranked = sums.annotate(sum=Sum("clicks")).filter(sum__gt=0).order_by("-sum", "link_id")
    top = dict(ranked[:LINKS_SHOWN])
    return sorted(
        ((link, top[link.pk]) for link in links_by_id(top)), key=lambda row: (-row[1], row[0].pk)
    )


def all_time_clicks(links: QuerySet[Link]) -> int:
    """Unlike any range, this includes imported totals, which have no days."""
    totals = ClickTotal.objects.filter(link__in=links.values("pk"))
    return int(totals.aggregate(sum=Sum("clicks", default=0))["sum"])


def clicks_by_month(ids: Collection[int], span: DayRange) -> dict[int, dict[str, tuple[int, int]]]:
    """For each link and each month with visits, such as "2030-12": by people, and automated."""
    # On SQLite, TruncMonth would call a Python function for every row.
    month = Left(Cast("day", CharField()), 7)
    sums = DailyClicks.objects.filter(link__in=any_of(ids), day__range=(span.first, span.last))
    rows = sums.values_list("link_id", month).annotate(Sum("clicks"), Sum("bot_clicks"))
    found: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
    for link_id, name, people, bots in rows:
        found[link_id][name] = (people, bots)
    return found


def _within(links: QuerySet[Link], span: DayRange) -> dict[str, Any]:
    return {"link__in": links.values("pk"), "day__range": (span.first, span.last)}
