import csv
import io
from datetime import date

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from shortener.accounts.tokens import issue_token
from shortener.clicks.models import ClickTotal, DailyClicks, ReferrerClicks
from shortener.identity.actors import Actor
from shortener.links.change import delete_link
from shortener.links.domains.models import Domain
from shortener.links.models import Link
from tests.support.members import bearer, new_member

RANGE = "from=2024-01-31&to=2024-03-01"


@pytest.fixture(autouse=True)
def campaign(make_link, member, team):
    def clicked(slug, days, by=member, imported=0, **options):
        link = make_link(by=Actor(by), slug=slug, **options)
        for day, clicks in days.items():
            DailyClicks.objects.create(link=link, day=f"2024-{day}", clicks=clicks, bot_clicks=1)
            ReferrerClicks.objects.create(
                link=link, day=f"2024-{day}", site=f"{slug}.org", clicks=1
            )
        ClickTotal.objects.create(link=link, clicks=imported + sum(days.values()))
        return link

    poster_days = {"01-30": 100, "01-31": 2, "03-01": 3, "03-02": 100}
    clicked("poster", poster_days, tags=["print"], title="=1+1;@SUM(A1)")
    clicked("flyer", {"01-31": 10}, group=team)
    clicked("imported", {}, imported=7000, tags=["print"])
    clicked("foreign", {"01-31": 500}, by=new_member("other"), tags=["print"])
    delete_link(clicked("deleted", {"01-31": 40}), by=Actor(member))


@pytest.fixture
def ask(client, member):
    return lambda query, headers=None: client.get(
        f"/api/v1/clicks?{query}", headers=headers or bearer(member)
    ).json()


def test_api_gives_every_day_of_the_range_with_both_ends(ask):
    answer = ask(RANGE)
    assert (answer["clicks"], answer["bot_clicks"], len(answer["days"])) == (15, 3, 31)
    assert answer["days"][:2] == [
        {"day": "2024-01-31", "clicks": 12, "bot_clicks": 2},
        {"day": "2024-02-01", "clicks": 0, "bot_clicks": 0},
    ]


def test_empty_parameters_give_the_last_thirty_days(ask):
    days = ask("tag=&group=&from=&to=")["days"]
    assert (len(days), days[-1]["day"]) == (30, str(timezone.localdate()))


def test_filters_mean_the_same_as_in_the_list(ask, client, member):
    for query, clicks, slugs in [
        ("tag=PRINT", 5, ["imported", "poster"]),
        ("group=Press", 10, ["flyer"]),
        ("status=deleted", 40, ["deleted"]),
    ]:
        assert ask(f"{RANGE}&{query}")["clicks"] == clicks
        listed = client.get(f"/api/v1/links?{query}", headers=bearer(member)).json()["items"]
        assert [link["slug"] for link in listed] == slugs


def test_domains_and_limited_tokens_are_respected(ask, client, member, team):
    Domain.objects.create(host="go.example.net")
    Link.objects.filter(slug="poster").update(domain="go.example.net")
    sums = [ask(f"{RANGE}&domain={each}")["clicks"] for each in ("", "go.example.net", "*")]
    assert sums == [10, 5, 15]
    member.groups.create(name="Library")
    Group.objects.create(name="Strangers")
    limited = {"Authorization": f"Bearer {issue_token(member, 'a', scope='read', group=team)}"}
    assert ask(f"{RANGE}&domain=*", limited)["clicks"] == 10
    assert ask("group=Library", limited)["code"] == "token-limited"
    assert ask("group=Strangers")["code"] == "unknown-group"
    assert client.get("/api/v1/clicks").status_code == 401


@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        ("from=2024-02-02&to=2024-02-01", "invalid-from", "is after the last day"),
        ("from=0001-01-01&to=9999-12-31", "invalid-from", "the limit is 10000"),
        ("to=2023-02-29", "invalid-to", "not a day of the calendar"),
        ("from=%00", "invalid-from", "not a day of the calendar"),
    ],
)
def test_bad_range_is_refused_with_its_cause(ask, signed_in, query, code, cause):
    assert ask(query)["code"] == code
    for path in ("/-/links/clicks", "/-/links/clicks.csv"):
        page = signed_in.get(f"{path}?{query}&tag=print", follow=True).text
        assert cause in page
        assert 'value="print"' in page


@pytest.mark.parametrize("query", ["to=0001-01-02", "from=9999-12-30&to=9999-12-31"])
def test_ends_of_the_calendar_are_ordinary_days(ask, signed_in, query):
    assert len(ask(query)["days"]) == 2
    assert "0 clicks by people" in signed_in.get(f"/-/links/clicks?{query}").text


def test_page_ranks_links_and_sites_and_explains_imported_totals(signed_in):
    page = signed_in.get(f"/-/links/clicks?{RANGE}")
    statistics = page.context["statistics"]
    assert [(link.slug, n) for link, n in page.context["top_links"]] == [
        ("flyer", 10),
        ("poster", 5),
    ]
    assert (statistics.sites, statistics.direct) == ([("poster.org", 2), ("flyer.org", 1)], 12)
    for text in ("15 clicks by people", "at any time: 7,215", "Visits by day", 'class="axes"'):
        assert text in page.text


def test_long_range_is_charted_by_month(signed_in):
    page = signed_in.get("/-/links/clicks?from=2022-12-15&to=2024-12-31")
    columns = page.context["statistics"].chart.columns
    assert {column.day.start: column.day.clicks for column in columns} == {
        date(2024, 1, 1): 112,
        date(2024, 3, 1): 103,
    }
    assert "January 2024: 112 by people" in page.text
    assert ">Dec 2022<" in page.text


def test_csv_has_a_row_for_each_link_a_column_for_each_month_and_no_formula(signed_in):
    text = b"".join(signed_in.get(f"/-/links/clicks.csv?{RANGE}&tag=print")).decode()
    header, poster, imported = csv.reader(io.StringIO(text))
    assert header[4:] == [
        "all_time_clicks",
        "clicks",
        "bot_clicks",
        "2024-01",
        "2024-02",
        "2024-03",
    ]
    assert (poster[0], poster[2]) == ("poster", "'=1+1;'@SUM(A1)")
    assert poster[4:] == ["205", "5", "2", "2", "0", "3"]
    assert imported[4:] == ["7000", "0", "0", "0", "0", "0"]
