from datetime import timedelta

from django.utils import timezone, translation

from shortener.clicks.admin import statistics_html
from shortener.clicks.models import OTHER_SITES, ClickTotal
from shortener.clicks.statistics import CHART_HEIGHT, SITES_SHOWN, click_statistics


def test_link_without_clicks_has_no_chart(make_link):
    html = statistics_html(make_link())
    assert "0 clicks by people" in html
    assert "<svg" not in html


def test_chart_and_tables_show_the_sums(make_link):
    link, today = make_link(), timezone.localdate()
    ClickTotal.objects.create(link=link, clicks=5007, bot_clicks=1)
    link.days.create(day=today, clicks=5000, bot_clicks=1)
    link.days.create(day=today - timedelta(days=90), clicks=7)
    statistics = click_statistics(link)
    assert [day.clicks for day in statistics.days] == [0] * 29 + [5000]
    assert [month.clicks for month in statistics.months] == [5000, 7]
    column = statistics.columns[-1]
    assert (column.bots_height, column.people_top + column.people_height) == (1, CHART_HEIGHT)
    assert column.bots_top >= 0
    html = statistics_html(link)
    assert "5,007 clicks by people" in html
    assert "<td>5,000</td><td>1</td>" in html
    assert "style" not in html
    with translation.override("de"):
        assert 'viewBox="0 0 300 100"' in statistics_html(link)


def test_busiest_sites_are_named_and_the_rest_summed(make_link):
    link, today = make_link(), timezone.localdate()
    for number in range(SITES_SHOWN + 2):
        link.referrers.create(day=today, site=f"site{number}.example", clicks=number + 1)
    link.referrers.create(day=today - timedelta(days=1), site="site0.example", clicks=99)
    link.referrers.create(day=today, site=OTHER_SITES, clicks=1000)
    statistics = click_statistics(link)
    assert (statistics.sites[0], len(statistics.sites)) == (("site0.example", 100), SITES_SHOWN)
    assert statistics.other_sites == 1000 + 2 + 3
