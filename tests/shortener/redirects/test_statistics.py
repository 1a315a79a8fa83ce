from datetime import date, timedelta

import pytest
from django.utils import timezone, translation

from shortener.clicks.admin import statistics_html
from shortener.clicks.chart import BASELINE, Period, chart_of
from shortener.clicks.models import OTHER_SITES, ClickTotal
from shortener.clicks.statistics import SITES_SHOWN, click_statistics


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
    [column] = statistics.chart.columns
    assert (column.bots_height, column.people_top + column.people_height) == (2, BASELINE)
    assert column.bots_top >= 0
    html = statistics_html(link)
    assert "5,007 clicks by people" in html
    assert "<td>5,000</td><td>1</td>" in html
    assert "style" not in html
    with translation.override("de"):
        assert f'x="{column.people_left}"' in statistics_html(link)
        assert ">6.000</text>" in statistics_html(link)


def test_busiest_sites_are_named_and_the_rest_summed(make_link):
    link, today = make_link(), timezone.localdate()
    for number in range(SITES_SHOWN + 2):
        link.referrers.create(day=today, site=f"site{number}.example", clicks=number + 1)
    link.referrers.create(day=today - timedelta(days=1), site="site0.example", clicks=99)
    link.referrers.create(day=today, site=OTHER_SITES, clicks=1000)
    statistics = click_statistics(link)
    assert (statistics.sites[0], len(statistics.sites)) == (("site0.example", 100), SITES_SHOWN)
    assert statistics.other_sites == 1000 + 2 + 3


def test_people_without_a_referring_site_have_a_row_but_imported_clicks_do_not(make_link):
    link, today = make_link(), timezone.localdate()
    ClickTotal.objects.create(link=link, clicks=1000)
    link.days.create(day=today, clicks=9, bot_clicks=50)
    assert "no site named</td><td>9</td>" in statistics_html(link)
    link.referrers.create(day=today, site="example.org", clicks=2)
    assert "no site named</td><td>7</td>" in statistics_html(link)


@pytest.mark.parametrize(
    ("peak", "labels"), [(1, "0 1"), (7, "0 2 4 6 8"), (2000, "0 500 1,000 1,500 2,000")]
)
def test_scale_has_round_numbers_up_to_the_peak(peak, labels):
    chart = chart_of([Period(date(2026, 3, 1), peak, 0)])
    assert [label for _top, label in chart.levels] == labels.split()
    assert [label for _left, label, _anchor in chart.marks] == ["Mar 1"]


def test_chart_takes_any_days_and_places_them_by_date():
    days = [Period(date(2026, 3, day), clicks, 0) for day, clicks in [(21, 4), (1, 2), (2, 0)]]
    chart = chart_of(days)
    assert [label for _left, label, _anchor in chart.marks] == ["Mar 1", "Mar 11", "Mar 21"]
    last, first = (float(column.people_left.rstrip("%")) for column in chart.columns)
    assert first < 10 < 90 < last
    assert chart_of([]) is None
