"""No link loses its slug silently, whatever wrote the file. The cases are model-labelled."""

import json

import pytest

from shortener.links.models import Link
from tests.shortener.transfer.conftest import SAMPLES, exported

EXPORTS = SAMPLES.with_name("exports")
CASES = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_an_export_gives_its_links_or_a_refusal(importlinks, settings, case):
    for name, value in case.get("settings", {}).items():
        setattr(settings, name.replace("PLAINLINK_TIME", "TIME"), value)
    run = importlinks(EXPORTS / case["file"])
    if case.get("may_refuse"):
        assert (run.status, exported()) == (2, {})
        return
    links = json.loads(json.dumps(exported()).replace("+00:00", ""))
    assert (run.status, links.keys()) == (0, case["links"].keys())
    for slug, expected in case["links"].items():
        assert expected.items() <= links[slug].items()


def test_kutts_admin_list_names_the_owners(importlinks, django_user_model):
    editor = django_user_model.objects.create_user("editor", "editor@example.org")
    importlinks(EXPORTS / "kutt-admin.json")
    assert Link.objects.get().owner == editor


def test_bitlys_dates_start_with_the_month_and_its_routing_is_reported(importlinks):
    content = (EXPORTS / "bitly.csv").read_text().replace("06/20", "06/02")
    assert "redirect-rules" in importlinks(content.replace(",,,7", ",,https://a.org/,7")).text
    assert Link.objects.get().created_at.month == 6


def test_yourls_stats_say_if_links_are_missing(importlinks):
    content = (EXPORTS / "yourls-stats.json").read_text().replace('_links":2', '_links":"9"')
    assert "The source has 9 links, but the file holds 2." in importlinks(content).text


def test_only_the_link_table_of_a_whole_database_is_read(importlinks):
    tables = {
        "log": [{"shorturl": "menu", "referrer": "https://a.org/", "ip_address": "192.0.2.1"}],
        "domains": [{"address": "go.example.org"}],
        "links": [{"keyword": "menu", "url": "https://example.org/"}],
    }
    run = importlinks([{"type": "table", "name": name, "data": tables[name]} for name in tables])
    assert (run.status, list(exported())) == (0, ["menu"])
    assert "The table “log” holds no links." in run.text


def test_shlinks_slug_is_decoded_though_its_short_url_has_no_escapes(importlinks):
    importlinks("shortCode,shortUrl,longUrl\nmen%C3%BC,https://s.example.org/menü,a.org\n")
    assert list(exported()) == ["menü"]


@pytest.mark.parametrize(
    "top", ["-- MySQL dump 10.13\n/*!40101 SET NAMES utf8 */;\nDROP TABLE IF EXISTS `u`;\n", ""]
)
def test_a_dump_is_named_as_one(importlinks, top):
    run = importlinks(top + (EXPORTS / "phpmyadmin.sql").read_text())
    assert (run.status, "an SQL dump" in run.text) == (2, True)


DOUBTFUL = [
    "handle,url\nmenu,https://a.org/\n,https://b.org/\n",
    "url,Nr\nhttps://a.org/,4711\n",
    "name,url\nmenu,https://a.org/\n",
    "Link,URL\nmenu,https://a.org/\n",
    "from,destination\n/menu,https://a.org/\n",
    "slug,url,printed as\n,https://a.org/,https://s.example.org/menu\n",
    "target,source\nhttps://a.org/,menu\n",
    ",url\nmenu,https://a.org/\n",
    '[{"hash": "x7Yq", "url": "https://a.org/"}]',
    "url\nhttps://a.org/,menu\n",
    "https://a.org/?id=5,menu\nhttps://b.org/?id=6,talks/2024\nhttps://c.org/\n",
    "https://a.org/a menu\n",
    "https://a.org/\n" * 150 + "https://a.org/a;menu\n",
]


@pytest.mark.parametrize("content", DOUBTFUL, ids=lambda content: content[:25])
def test_no_slug_is_invented_while_the_file_may_hold_it(importlinks, content):
    run = importlinks(content)
    assert (run.status, "--random-slugs" in run.text, exported()) == (2, True, {})
    assert importlinks(content, "--random-slugs").status == 0
    before = exported()
    assert (importlinks(content).status, exported()) == (0, before)


def test_a_doubtful_file_that_was_imported_before_gets_no_new_random_slug(importlinks):
    importlinks("handle,url\nmenu,a.org\n", "--random-slugs")
    run = importlinks("handle,url\nmenu,a.org\nmap,b.org\n")
    assert (run.status, "1 already here, 1 refused" in run.text) == (1, True)
    assert "The column “handle” may hold the slugs" in run.text


@pytest.mark.parametrize(
    "content",
    [
        "#,url,seen,print,remark\n1,a.org,2024-01-31,yes,old\n2,b.org,2024-02-01,no,new\n",
        "name,url,team\nMenu,a.org,sales\nOur map,b.org,sales\n",
        "slug,url,ticket\nmenu,a.org,T-1\n,b.org,T-2\n",
        "https://a.org/?tags=a,b\nhttps://a.org/wiki/Washington,_D.C.\na.org\nb.org\n",
    ],
)
def test_other_columns_do_not_hold_up_random_slugs(importlinks, content):
    assert importlinks(content).status == 0


def test_a_campaigns_source_is_no_slug(importlinks):
    content = "target,source\na.org,newsletter\nb.org,newsletter\nc.org,facebook\n"
    run = importlinks(content, "--random-slugs")
    assert (run.status, len(exported().keys() - {"newsletter", "facebook"})) == (0, 3)


@pytest.mark.parametrize("start", ["/", "https://s.example.org/"])
def test_the_plugins_slugs_are_decoded_once(importlinks, start):
    importlinks(f"source,target,hits\n{start}men%C3%BC/,a.org,1\n{start}a%2541/,b.org,2\n")
    assert exported().keys() == {"menü", "a%41"}


@pytest.mark.parametrize("old", ["https://s.example.org/pl%C3%A4ne/", "pläne", "NULL"])
def test_a_column_that_repeats_other_slugs_may_hold_a_missing_one(importlinks, old):
    content = f"slug,url,Old link\n,a.org,https://s.example.org/menu\npläne,b.org,{old}\n"
    run = importlinks(content)
    assert (run.status, list(exported())) == (1, ["pläne"])
    assert "The column “Old link” may hold the slugs" in run.text
    assert (importlinks(content, "--random-slugs").status, len(exported())) == (0, 2)


@pytest.mark.parametrize("path", ["m?id=1,menu", "menu,menu.pdf", "item/12,2024"])
def test_the_report_names_a_rare_line_that_may_hold_a_second_cell(importlinks, path):
    run = importlinks(f"https://b.org/\nhttps://a.org/{path}\nhttps://c.org/\n")
    assert (run.status, "may hold a second cell: line 2. " in run.text) == (0, True)


def test_the_report_counts_such_lines_past_the_hundredth(importlinks):
    content = "a.org\n" + "".join(f"https://a.org/{n},5\n" for n in range(102))
    assert "line 101 and 2 more. " in importlinks(content, "--dry-run").text
