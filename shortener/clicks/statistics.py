"""Click sums, arranged for the template `clicks/statistics.html`."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from heapq import nsmallest

from django.db.models import QuerySet, Sum
from django.db.models.functions import TruncMonth
from django.utils import timezone

from shortener.clicks.chart import Chart, Period, chart_of
from shortener.clicks.models import OTHER_SITES, ClickTotal, ReferrerClicks
from shortener.links.models import Link

DAYS_SHOWN = 30
SITES_SHOWN = 20
# More bars than this would be too thin to see.
MAX_DAYS_SHOWN = 366


@dataclass(frozen=True)
class Statistics:
    clicks: int
    bot_clicks: int
    days: list[Period]
    months: list[Period]
    sites: list[tuple[str, int]]
    other_sites: int
    direct: int

    @cached_property
    def chart(self) -> Chart | None:
        if len(self.days) > MAX_DAYS_SHOWN:
            return chart_of(self.months, by_month=True)
        return chart_of(self.days)


def referring_sites(sums: QuerySet[ReferrerClicks]) -> tuple[list[tuple[str, int]], int]:
    """The sites that sent the most clicks, and the clicks that all sites sent together."""
    by_site = dict(sums.values_list("site").annotate(Sum("clicks")))
    named = (row for row in by_site.items() if row[0] != OTHER_SITES)
    return nsmallest(SITES_SHOWN, named, key=lambda row: (-row[1], row[0])), sum(by_site.values())


def click_statistics(link: Link) -> Statistics:
    total = ClickTotal.objects.filter(link=link).first() or ClickTotal()
    today = timezone.localdate()
    shown = [today - timedelta(days=ago) for ago in reversed(range(DAYS_SHOWN))]
    recent = link.days.filter(day__gte=shown[0]).values_list("day", "clicks", "bot_clicks")
    counted = {row[0]: Period(*row) for row in recent}
    months = link.days.values_list(TruncMonth("day")).annotate(Sum("clicks"), Sum("bot_clicks"))
    sites, referred = referring_sites(link.referrers.all())
    return Statistics(
        clicks=total.clicks,
        bot_clicks=total.bot_clicks,
        days=[counted.get(day, Period(day, 0, 0)) for day in shown],
        months=[Period(*row) for row in sorted(months, reverse=True)],
        sites=sites,
        other_sites=referred - sum(clicks for _site, clicks in sites),
        # Not from the total, since that may hold imported clicks, whose origin we never saw.
        direct=max(0, sum(clicks for _month, clicks, _bots in months) - referred),
    )
