"""A file as people save it gives the same links as a clean one, or a message with the cause."""

import csv
import io
import re
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shortener.links.models import Link
from shortener.transfer.exporting import COLUMNS
from shortener.transfer.reading.dates import DateSurvey, read_date
from shortener.transfer.reading.records import Leftovers, UnreadableFile
from shortener.transfer.reading.rows import rows_in
from shortener.transfer.reading.source import read_records
from shortener.transfer.reading.values import read_count
from tests.shortener.transfer.conftest import SAMPLES, exported

CLEAN = (SAMPLES / "yourls.csv").read_text(encoding="utf-8")
HEADER, BODY = CLEAN.split("\n", 1)


def rewritten(change=list, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(map(change, csv.reader(io.StringIO(CLEAN))))
    return text.getvalue()


SAME = {
    "semicolons": rewritten(delimiter=";"),
    "tabs": rewritten(delimiter="\t"),
    "bars": rewritten(delimiter="|"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "reversed": rewritten(reversed),
    "empty last column": rewritten(lambda row: [*row, ""]),
    "old Mac": CLEAN.replace("\n", "\r"),
    "byte order mark": f"\ufeff{CLEAN}",
    "other names": f" Short Code ,LONG_URL,Title,Created (UTC),IP,Total-Clicks\n{BODY}",
    "title": f'Links\nURL,https://sho.rt\n"Exported on 1 May\n\n{CLEAN}',
    "separator line": f"sep=;\n{rewritten(delimiter=';')}",
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n   \n"),
    "totals": f"{CLEAN}Total,,,,,124\n",
    "units": f"{HEADER}\n,,,(UTC),,-\n{BODY}",
    "second header": CLEAN.replace("\nAb", f"\n{HEADER}\nAb"),
    "line break in a cell": CLEAN.replace("Menü, Woche", "Menü,\r\nWoche"),
    "space after a quoted cell": CLEAN.replace('3",', '3" ,'),
    "day first": CLEAN.replace("2021-03-04", "04/03/2021").replace("2019-11-30", "30/11/2019"),
    "month first": CLEAN.replace("2021-03-04", "3/4/21").replace("2019-11-30", "11/30/19"),
    "dots": CLEAN.replace("2021-03-04", "04.03.2021"),
}


@pytest.mark.parametrize("name", SAME)
def test_a_variant_gives_the_same_links(importlinks, name):
    assert importlinks(SAME[name]).status == 0
    links = exported()
    Link.objects.all().delete()
    importlinks(CLEAN)
    assert links == exported()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "The file is empty"),
        ("a,b\nmenu,https://example.org/\n", "No column is named as the destination"),
        ("https://example.org/,menu\nhttps://example.com/,\n", "put a header"),
        ("url,slug,URL\n", "two columns"),
        (f'{CLEAN}x,https://example.org/,"Open\ny,https://example.org/\n', "Line 6 opens a quot"),
        (CLEAN.encode() + "x,a.org,Menü\n".encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (CLEAN.replace("2021-03-04", "04/03/2021"), "“04/03/2021 09:15:00” (line 2) is ambiguous"),
        ("url,date\na.org,1/2/2020\nb.org,13/1/2020\nc.org,1/13/2020\n", "the file has both"),
        ('{"data": [\n{"target": "example.org"},\n{"target"', "is broken at line 3"),
        ('{"error": "Unauthorized."}', "holds no links"),
        ("[" * 5000, "nested"),
        ('[{"url": "a.org", "tags": ' + "[" * 50, "nested"),
        ("url,date\na.org,Thu 04/03/2021\n", "the day or the month"),
        ("url,date\na.org,21-03-04\nb.org,19-11-30\n", "start or end with the year"),
        ("url,date\na.org,21/03/04\nb.org,99/11/30\n", "start or end with the year"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_an_unusable_file_names_its_cause_and_stores_nothing(importlinks, content, cause):
    run = importlinks(content)
    assert (run.status, Link.objects.count()) == (2, 0)
    assert cause in run.text


def test_options_settle_encoding_and_date_order(importlinks):
    content = CLEAN.replace("2021-03-04", "04/03/2021").encode("cp1252")
    assert "not an encoding" in importlinks(content, "--encoding=hex").text
    assert importlinks(content, "--encoding=cp1252", "--date-order=month-first").status == 0
    menu = Link.objects.get(slug="menu")
    assert (menu.title, menu.created_at.month) == ("Menü, Woche 3", 4)


@pytest.mark.parametrize("top", ["", "URL\n", "Our reading list\n\n"])
def test_a_list_of_addresses_keeps_the_commas_in_them(importlinks, top):
    assert importlinks(f"{top}https://example.org/@1,2;3\n\nexample.com\n").status == 0
    assert [each["url"] for each in exported().values()] == [
        "https://example.org/@1,2;3",
        "https://example.com/",
    ]


@pytest.mark.parametrize(
    "body", ['{"slug": "cafe\u0301", "url": "a.org"}', '[{"slug": "café",\n"url": "a.org"}]']
)
def test_json_may_come_with_its_fence_and_either_spelling_of_an_accent(importlinks, body):
    assert importlinks(f"```json\n// Links\n{body}\n```\n").status == 0
    assert list(exported()) == ["café"]


@pytest.mark.parametrize("wrap", ["{}", "[{}]"])
@pytest.mark.parametrize(
    "value",
    ["9" * 5000, "1e999999999999999999999", r'"\udc00"', r'"a\u0000"', '[{"a": [1]}]', "-1.5"],
    ids=lambda value: value[:9],
)
def test_an_odd_json_value_in_any_column_ends_in_a_report(importlinks, wrap, value):
    names = [*COLUMNS, "domain", "custom_bitlinks", "password", "valid_since"]
    links = [
        f'{{"slug": "s{n}", "url": "a.org", "{name}": {value}}}' for n, name in enumerate(names)
    ]
    run = importlinks("\n".join(map(wrap.format, links)))
    assert re.search(r"\d+ rows: |The JSON is broken at line 1 ", run.text), run.text


def test_a_broken_line_of_json_lines_spoils_no_other(importlinks):
    run = importlinks('{"slug":"a","url":"a.org"}\n{"slug":\n\n{"slug":7,"url":"b.org"}\n')
    assert (run.status, list(exported())) == (1, ["a", "7"])
    assert "line 2: It is not valid JSON" in run.text


@pytest.mark.parametrize("header", ["slug,url", "slug,url,"])
def test_a_row_with_a_stray_separator_is_refused_rather_than_misread(importlinks, header):
    run = importlinks(f"{header}\nmap,https://example.org/@1,2\n")
    assert "It has 3 cells, but the header has 2" in run.text
    assert (exported()["map"]["url"], exported()["map"]["status"]) == ("", "pending")


def test_an_unreadable_value_is_reported_and_closes_only_a_link_that_it_restricts(importlinks):
    run = importlinks("slug,url,clicks,expires\na,a.org,n/a,\nb,b.org,1,soon\n")
    assert [each["status"] for each in exported().values()] == ["active", "pending"]
    assert run.status == 1
    assert "line 2: a: The clicks value “n/a” is not a whole number" in run.text
    assert "line 3: b: The expires_at value “soon” is not a date" in run.text


def test_very_long_cells_are_cut_or_refused(importlinks):
    long = "x" * 300_000
    run = importlinks(f"slug,url,title\na,a.org,{long}\nb,b.org/{long},\n{long},c.org,\n")
    assert [(len(each["title"]), each["status"]) for each in exported().values()] == [
        (500, "active"),
        (0, "pending"),
    ]
    assert len(run.text) < 2000
    for cause in ("Incomplete, cut", "Refused, too-long", "Refused, invalid-slug"):
        assert cause in run.text


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T14:30:00Z",
        "2024-01-31 15:30:00 +0100",
        "2024-01-31 14:30:00 +0000 UTC",
        "2024/01/31 14:30",
        "31.01.2024, 14:30",
        "1/31/24 2:30 PM",
        "31 Jan 2024 14:30:00",
        "January 31, 2024 at 2:30pm UTC",
        "Wed Jan 31 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "2024-01-31 15:30 CET",
        "45322.6041666667",
        "1706711400",
        "1706711400000",
        "20240131143000",
    ],
)
def test_dates_are_read_in_common_spellings(text):
    assert read_date(text, "day-first") == datetime(2024, 1, 31, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["Jan 2024", "14:30", "12", "31/31/2024", "2024-01-31 9:00 XYZ"])
def test_no_part_of_a_date_is_made_up(text):
    with pytest.raises(ValueError, match="is not a date"):
        read_date(text, "day-first")


def test_a_time_without_a_zone_is_in_the_services_own(settings):
    settings.TIME_ZONE = "Europe/Berlin"
    assert read_date("2024-07-01 12:00", "") == datetime(2024, 7, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["1,500", "1.500", "1 500", "1\u202f500", "1'500", "1500.0", "1.500,00", "1.5E+03", "１５００"],
)
def test_counts_are_read_in_common_spellings(text):
    assert read_count(text) == 1500


@pytest.mark.parametrize("text", ["1.5", "-3", "NaN", "1e99", "about 3", "9" * 5000], ids=len)
def test_what_is_no_count_is_not_taken_for_one(text):
    with pytest.raises(ValueError, match="whole number"):
        read_count(text)


PIECES = [*',;\t"\n\r[]{}:\0 ', "url", '"url"', '"data"', "slug", "date", "tags", "a.org", "1/2/03"]


@settings(
    derandomize=True, max_examples=400, suppress_health_check=list(HealthCheck), deadline=None
)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_rows_or_a_message(text):
    try:
        records = list(read_records(io.BytesIO(text.encode()), "utf-8", Leftovers()))
    except UnreadableFile as error:
        assert str(error).isprintable()  # noqa: PT017
    else:
        assert all(row.place.startswith("line") for each in records for row in rows_in(each, ""))


@pytest.mark.parametrize(
    ("content", "slug", "loser"),
    [
        ("Code,Short link,URL\nDEPT-7,https://s.example.org/real,a.org\n", "real", "DEPT-7"),
        ("Keyword,Bitlink,Long URL\nrunning shoes,bit.ly/3abc,a.org\n", "3abc", "running shoes"),
        ("Code,Link,URL\nDEPT-7,s.example.org/real,a.org\n", "real", "DEPT-7"),
        ("slug,short url,url\nnew,https://s.example.org/old,a.org\n", "new", "old"),
        ("keyword,shorturl,url\ncafé,https://example.org/go/caf%C3%A9,a.org\n", "café", None),
        ("slug,short url,url\nNULL,https://s.example.org/NULL,a.org\n", "NULL", None),
    ],
)
def test_the_clearer_of_two_slugs_counts_and_the_other_is_named(importlinks, content, slug, loser):
    run = importlinks(content)
    assert list(exported()) == [slug]
    assert re.findall("“(.*)” is not kept", run.text) == ([loser] if loser else [])


@pytest.mark.parametrize(
    "start",
    [
        "Link,URL\nSpring offer",
        "Link,URL\nhttps://example.org/a",
        "slug,url\nNULL",
        "keyword,url\n\\N",
        "short url,url\nN/A",
    ],
)
def test_a_label_or_a_word_for_nothing_is_no_slug(importlinks, start):
    assert "These had no slug" in importlinks(f"{start},https://example.org/a\n").text


@pytest.mark.parametrize("last", ["sr,https://example.org/cut-of", "sr,https://example.org/,Ti"])
def test_a_file_cut_off_in_its_last_row_gives_no_working_link(importlinks, last):
    assert "seems to be cut off" in importlinks(f"{CLEAN}{last}").text
    assert (exported()["sr"]["url"], exported()["menu"]["status"]) == ("", "active")


@pytest.mark.parametrize("body", ["a,a.org\n", "a,a.org\nb,b.org", "a,a.org,"])
def test_empty_cells_at_the_end_may_be_left_out(importlinks, body):
    assert importlinks(f"slug,url,title\n{body}").status == 0


@pytest.mark.parametrize("ip", ["192.0.2.7", "2001:db8::7", "2001:db8:0:0:0:0:0:7"])
@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\nsh,https://example.org/,2021-03-04 09:15:00,IP,3\n",
        f"{HEADER}\nsh,https://example.org/,IP,3\n",
        f"{HEADER}\nsh,https://example.org/,2021-03-04 09:15:00,IP,3,\n",
        "sh,https://example.org/,Title,2021-03-04 09:15:00,IP,3\n",
    ],
)
def test_a_creators_address_out_of_place_is_neither_quoted_nor_stored(importlinks, content, ip):
    run = importlinks(content.replace("IP", ip))
    assert run.status
    assert ip[:7] not in f"{run.text}{exported()}"


@pytest.mark.parametrize(
    "text", ["Thu 04/03/2021", "09:15 04/03/2021", "04 03 2021", "9:15 AM, 4-3-21", "4/3 2021"]
)
@pytest.mark.parametrize(("other", "month"), [("25/03/2021", 3), ("Thu 03/25/2021", 4)])
def test_the_file_settles_day_and_month_wherever_they_stand(importlinks, text, other, month):
    assert importlinks(f'slug,url,date\na,a.org,"{text}"\nb,b.org,{other}\n').status == 0
    assert Link.objects.get(slug="a").created_at.month == month


@pytest.mark.parametrize(
    ("dates", "arguments"),
    [(("21-03-04", "19-11-30"), ["--date-order=year-first"]), (("04-03-21", "30-11-99"), [])],
)
def test_a_short_year_is_placed_by_the_option_or_the_file(importlinks, dates, arguments):
    importlinks("slug,url,date\na,a.org,{}\nb,b.org,{}\n".format(*dates), *arguments)
    assert exported()["a"]["created_at"].startswith("2021-03-04")


@pytest.mark.parametrize(
    ("content", "ends"),
    [
        ("url\nhttps://a.org/?1,2,\nhttps://a.org/b;\n", ["?1,2,", "b;"]),
        ("https://a.org/a;\nhttps://a.org/b\n", ["a;", "b"]),
        ('url\n"https://a.org/?a=""x"",b"\n', ["?a=%22x%22,b"]),
        ('https://a.org/a,,\n,,\n"https://a.org/b,",,\n', ["a", "b,"]),
        ("Links,,\nurl,notes,x\nhttps://a.org/a,hi,y\n", ["a"]),
        ("Links,,\nMay,,\nnotes,url,x\nhi,https://a.org/a,y\n", ["a"]),
        ("Links\nurl\nhttps://a.org/a\n", ["a"]),
    ],
)
def test_a_lone_column_of_addresses_comes_in_exactly(importlinks, content, ends):
    assert importlinks(content).status == 0
    assert [each["url"] for each in exported().values()] == [f"https://a.org/{end}" for end in ends]


def test_a_creation_date_in_the_future_casts_doubt_on_where_the_year_stands():
    survey = DateSurvey()
    survey.this_year = 2026
    survey.see("19/11/30", "line 2", is_past=False)
    assert survey.order() == "day-first"
    survey.see("19/11/30", "line 3", is_past=True)
    with pytest.raises(UnreadableFile, match="line 3"):
        survey.order()
