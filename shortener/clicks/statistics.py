"""A link's click sums, arranged for the template `clicks/statistics.html`."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Sum
from django.db.models.functions import TruncMonth
from django.utils import timezone

from shortener.clicks.chart import Chart, Period, chart_of
from shortener.clicks.models import OTHER_SITES, ClickTotal
from shortener.links.models import Link

DAYS_SHOWN = 30
SITES_SHOWN = 20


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
        return chart_of(self.days)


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
        # Not from the total, since that may hold imported clicks, whose origin we never saw.
        direct=max(0, sum(clicks for _month, clicks, _bots in months) - referred),
    )
