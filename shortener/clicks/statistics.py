"""A link's click sums, arranged for the template `clicks/statistics.html`."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Sum
from django.db.models.functions import TruncMonth
from django.utils import timezone

from shortener.clicks.models import OTHER_SITES, ClickTotal
from shortener.links.models import Link

DAYS_SHOWN = 30
SITES_SHOWN = 20
# The chart's own coordinates; the page stretches them.
COLUMN_WIDTH = 10
CHART_HEIGHT = 100


@dataclass(frozen=True)
class Period:
    start: date
    clicks: int
    bot_clicks: int


@dataclass(frozen=True)
class Column:
    """One day in the chart: people below, automated visitors stacked on them."""

    day: Period
    left: int
    people_top: int
    people_height: int
    bots_top: int
    bots_height: int


@dataclass(frozen=True)
class Statistics:
    clicks: int
    bot_clicks: int
    days: list[Period]
    months: list[Period]
    sites: list[tuple[str, int]]
    other_sites: int

    @property
    def peak(self) -> int:
        return max(day.clicks + day.bot_clicks for day in self.days)

    @property
    def view_box(self) -> str:
        return f"0 0 {len(self.days) * COLUMN_WIDTH} {CHART_HEIGHT}"

    @property
    def columns(self) -> list[Column]:
        peak = self.peak or 1
        columns = []
        for position, day in enumerate(self.days):
            people, bots = _height(day.clicks, peak), _height(day.bot_clicks, peak)
            top = CHART_HEIGHT - people
            columns.append(Column(day, position * COLUMN_WIDTH + 1, top, people, top - bots, bots))
        return columns


def click_statistics(link: Link) -> Statistics:
    total = ClickTotal.objects.filter(link=link).first() or ClickTotal()
    today = timezone.localdate()
    shown = [today - timedelta(days=ago) for ago in reversed(range(DAYS_SHOWN))]
    recent = link.days.filter(day__gte=shown[0]).values_list("day", "clicks", "bot_clicks")
    counted = {row[0]: Period(*row) for row in recent}
    months = link.days.values_list(TruncMonth("day")).annotate(Sum("clicks"), Sum("bot_clicks"))
    named = link.referrers.exclude(site=OTHER_SITES).values_list("site").annotate(sum=Sum("clicks"))
    sites = list(named.order_by("-sum", "site")[:SITES_SHOWN])
    referred = link.referrers.aggregate(sum=Sum("clicks", default=0))["sum"]
    return Statistics(
        clicks=total.clicks,
        bot_clicks=total.bot_clicks,
        days=[counted.get(day, Period(day, 0, 0)) for day in shown],
        months=[Period(*row) for row in sorted(months, reverse=True)],
        sites=sites,
        other_sites=referred - sum(clicks for _site, clicks in sites),
    )


def _height(count: int, peak: int) -> int:
    # Any count gets at least one unit of height, so that it stays visible beside thousands. One
    # unit is kept free so that such a bar still fits on top of the tallest one.
    return max(1, count * (CHART_HEIGHT - 1) // peak) if count else 0
