"""What spreadsheet programs save gives the same links by upload and by import."""

import io
from datetime import date

import openpyxl
import pytest

from shortener.links.models import Link
from tests.shortener.transfer.conftest import SAMPLES
from tests.shortener.transfer.test_members_sheets import create, send
from tests.shortener.transfer.test_workbooks import HEADER, SHEET, saved, with_part, workbook

CAFE = {"cafe": "Café – Frühstück"}


def case(name):
    return (SAMPLES.parent / "sheets" / name).read_bytes()


@pytest.fixture
def uploader(client, member):
    client.force_login(member)
    return client


@pytest.fixture(params=["upload", "import"])
def bring_in(request, uploader, importlinks):
    """Make a file's links, and return what was said about it."""

    def upload(content):
        response = send(uploader, content)
        if response.status_code == 200:
            return response.text
        page = uploader.get(response.url).text
        uploader.post(response.url)
        return page

    return upload if request.param == "upload" else lambda content: importlinks(content).text


def stored(field):
    return dict(Link.objects.exclude(url="").values_list("slug", field))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("campaign-windows.csv", "Windows-1252"), ("campaign-unicode.txt", "UTF-16")],
)
def test_excels_encodings_are_read_and_named(bring_in, name, encoding):
    assert f"read as {encoding}." in bring_in(case(name))
    assert CAFE.items() <= stored("title").items()


def test_the_last_byte_can_decide_the_encoding_unless_one_is_named(importlinks):
    content = "url,slug,title\na.org,cafe,Café".encode("cp1252")
    assert importlinks(content, "--encoding=utf-8").status == 2
    importlinks(content)
    assert stored("title") == {"cafe": "Café"}


def test_strict_open_xml_is_read_with_its_hyperlinks(bring_in):
    bring_in(case("strict.xlsx"))
    assert CAFE.items() <= stored("title").items()
    assert stored("url")["menu"].endswith("#heute")


@pytest.mark.parametrize(
    ("content", "name"),
    [(case("campaign.ods"), "(.ods)"), (b"\xd0\xcf\x11\xe0\xa1\xb1", "an .xls workbook")],
    ids=["ods", "xls"],
)
def test_other_workbooks_are_refused_by_name(bring_in, content, name):
    said = bring_in(content)
    assert name in said
    assert "save it as an Excel workbook (.xlsx)" in said


def test_a_hyperlink_formula_gives_its_target(bring_in):
    bring_in(case("hyperlink-formula.xlsx"))
    assert stored("url") == {
        "spring": "https://example.org/events/spring",
        "summer": "https://example.org/summer",
    }


def with_formulas(*formulas):
    """Each formula has the saved result https://a.org/, its slug before it and a path after it."""
    rows = "".join(
        f'<row r="{n}"><c t="str"><v>row{n}</v></c><c t="str">{formula}<v>https://a.org/</v></c>'
        f'<c t="str"><v>path{n}</v></c></row>'
        for n, formula in enumerate(formulas, 2)
    )
    return with_part(
        SHEET,
        lambda xml: (
            xml[: xml.index(b'<row r="2"')] + rows.encode() + xml[xml.index(b"</sheetData>") :]
        ),
    )


def test_a_formula_gives_its_real_target_or_no_link(bring_in):
    content = with_formulas(
        '<f t="shared" si="0">HYPERLINK("https://a.org/"&amp;$C2,"https://a.org/")</f>',
        '<f t="shared" si="0"/>',
        '<f>HYPERLINK(CONCATENATE("https://","a.org/"))</f>',
        '<f>HYPERLINK("https://a.org/"&amp;LOWER(C5),"https://a.org/")</f>',
        '<f>IF(C6="","",HYPERLINK(C6,"https://a.org/"))</f>',
        '<f>HYPERLINK("https://a.org/"&amp;C2,"https://a.org/")</f>',
    )
    assert bring_in(content).count("cannot work out where") == 3
    assert stored("url") == {
        "row2": "https://a.org/path2",
        "row3": "https://a.org/path3",
        "row4": "https://a.org/",
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("merged-cells.xlsx", dict.fromkeys(["m-a", "m-b", "m-c"], "2030-02-01 22:59")),
        ("expiry-date.csv", {"offer": "2030-02-13 22:59"}),
    ],
)
def test_a_day_ends_at_its_end_in_each_row_it_covers(bring_in, settings, name, expected):
    settings.TIME_ZONE = "Europe/Berlin"
    bring_in(case(name))
    assert {slug: f"{at:%F %R}" for slug, at in stored("expires_at").items()} == expected


def test_an_expiry_that_was_imported_as_midnight_moves_only_with_an_update(importlinks):
    importlinks("url,slug,expires\na.org,a,2090-02-13 00:00\n")
    before = Link.objects.get().expires_at
    run = importlinks(day := "url,slug,expires\na.org,a,2090-02-13\n")
    assert (run.status, Link.objects.get().expires_at) == (0, before)
    assert "1 already here" in run.text
    importlinks(day, "--update")
    assert stored("expires_at") == {"a": before.replace(hour=23, minute=59)}


def test_merging_repeats_neither_a_header_nor_a_tall_row(bring_in):
    book = workbook(Links=[["URL", "Title"], [], ["a.org", "A"], [], ["b.org"]])
    for cells in ("A1:A2", "B1:B2", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    bring_in(saved(book))
    assert sorted(stored("title").values()) == ["", "A"]


def test_a_hidden_row_is_named_and_takes_no_slug(bring_in):
    assert "The row is hidden" in bring_in(case("filtered-rows.xlsx"))
    assert Link.objects.count() == 1


def test_a_value_past_the_last_column_refuses_the_file(bring_in):
    book = workbook(Links=[HEADER, ["a", "a.org"]])
    book.active["CW1"], book.active["CW2"] = "Expires", date(2090, 1, 1)
    assert "more than 100 columns" in bring_in(saved(book))
    assert not Link.objects.exists()


@pytest.mark.parametrize(
    "content",
    [
        *map(case, ["merged-cells.xlsx", "filtered-rows.xlsx", "strict.xlsx"]),
        *map(case, ["hyperlink-formula.xlsx", "campaign-unicode.txt"]),
        with_formulas('<f>HYPERLINK(LOWER(C2),"https://a.org/")</f>'),
    ],
    ids=["merged", "hidden", "strict", "formula", "utf-16", "refused-formula"],
)
def test_the_returned_sheet_asks_for_no_other_links(uploader, content):
    page = uploader.get(send(uploader, create(uploader, content)).url).text
    assert "Your sheet" in page
    assert "will get a new link" not in page
    assert "leads to another address" not in page


def test_the_returned_workbook_has_a_merged_value_in_each_row(uploader):
    sheet = openpyxl.load_workbook(io.BytesIO(create(uploader, case("merged-cells.xlsx")))).active
    assert sheet["C2"].value == sheet["C4"].value is not None


def test_a_chosen_column_gives_its_hyperlinks_and_other_sheets_are_skipped(importlinks):
    book = workbook(
        Help=[["Who", "When"], ["Ann", "May"]], Links=[["Slug", "Wohin"], ["a", "Shop"]]
    )
    book["Links"]["B2"].hyperlink = "https://a.org/shop"
    assert importlinks(saved(book), "--column=Wohin=url").status == 0
    assert stored("url") == {"a": "https://a.org/shop"}


def test_the_yourls_recipe_gives_utc_in_any_time_zone(importlinks, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    importlinks({"keyword": "a", "url": "a.org", "timestamp": "2021-03-04T09:15:00Z"})
    assert f"{Link.objects.get().created_at:%F %R}" == "2021-03-04 09:15"
