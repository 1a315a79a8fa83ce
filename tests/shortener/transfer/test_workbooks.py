import io
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from shortener.transfer.reading import archives
from tests.shortener.transfer.conftest import exported

HEADER = ["Slug", "URL"]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_part(path, change):
    file = io.BytesIO()
    original = io.BytesIO(saved(workbook(Links=[HEADER, ["a", "a.org"]])))
    with ZipFile(original) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == path else old.read(name))
    return file.getvalue()


def destinations():
    return {slug: each["url"] for slug, each in exported().items()}


def test_dates_numbers_a_title_and_a_total_are_read_as_shown(importlinks, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    rows = [
        ["Our links"],
        [],
        [None, *HEADER, "Created", "Clicks", "Title"],
        [None, 2024, "a.org/1,2", datetime.fromisoformat("2024-02-01 12:00"), 1500.0, 'A\n"B"'],
        [None, 7, "b.org", None, None, None, None, "A note at the side"],
        [None, "admin", "c.org"],
        [None, "Total", None, None, 1500],
    ]
    book = workbook(Links=rows)
    book.active["B5"].number_format = "000"
    assert "line 6: admin" in importlinks(saved(book)).text
    assert destinations() == {"2024": "https://a.org/1,2", "007": "https://b.org/"}
    first = exported()["2024"]
    assert (first["created_at"][:16], first["clicks"]) == ("2024-02-01T11:00", 1500)
    assert first["title"] == 'A "B"'


def test_a_label_gives_its_hyperlink_but_a_written_address_counts(importlinks):
    formula = '=HYPERLINK("https://b.org/","Map")'
    book = workbook(Links=[HEADER, ["a", "Link"], ["b", formula], ["c", "https://c.org/new"]])
    book.active["A2"].hyperlink = "https://s.example.org/other"
    book.active["B2"].hyperlink = "https://a.org/"
    book.active["B2"].hyperlink.location = "top"
    book.active["B4"].hyperlink = "https://c.org/old"
    assert "The one shown counts: B4." in importlinks(saved(book)).text
    assert list(destinations().values()) == [
        "https://a.org/#top",
        "https://b.org/",
        "https://c.org/new",
    ]


def test_every_visible_sheet_of_links_is_read_and_the_others_are_named(importlinks):
    book = workbook(
        Help=[["See"], ["https://example.org/help"]],
        May=[HEADER, ["a", "a.org"]],
        June=[HEADER[::-1], ["b.org", "b"], ["c.org", "a"]],
        Old=[HEADER, ["c", "c.org"]],
    )
    book["Old"].sheet_state = "hidden"
    text = importlinks(saved(book)).text
    assert list(destinations()) == ["a", "b"]
    assert "line 3 of “June”: a: It is also on line 2 of “May”." in text
    assert "column: “Help”, “Old”." in text


@pytest.mark.parametrize("top", [[], [["URL"]]])
def test_one_column_is_a_list_of_addresses(importlinks, top):
    importlinks(saved(workbook(Links=[*top, ["https://a.org/1,2"], [], ["https://b.org/"]])))
    assert list(destinations().values()) == ["https://a.org/1,2", "https://b.org/"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no visible sheet"),
        ([["https://a.org/", "menu"], ["https://b.org/"]], "put a header"),
        ([["url,slug"], ["https://a.org/,menu"]], "may hold a second cell"),
        ([["URL"], ["https://a.org/", "menu"]], "“column 2” may hold the slugs"),
        ([HEADER, [datetime.fromisoformat("2024-01-02"), "a.org"]], "Cell A2 of “Links”"),
        ([HEADER, ["#REF!", "a.org"]], "a date or an error"),
        ([HEADER, ["=LOWER(C2)", "a.org"]], "a formula without its result"),
    ],
)
def test_a_sheet_whose_slugs_would_be_lost_is_refused(importlinks, rows, cause):
    run = importlinks(saved(workbook(Links=rows)))
    assert (run.status, cause in run.text, exported()) == (2, True, {})


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        (SHEET, lambda xml: xml + b" " * archives.MAX_UNPACKED_BYTES, "64 MiB when unpacked"),
        ("xl/styles.xml", lambda xml: b"<a>" + b"<xf/>" * 200_001, "200,000 styles"),
        (SHEET, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml, "not an .xlsx"),
        (SHEET, lambda xml: xml.replace(b'row r="2"', b'row r="999999"'), "110,000 rows"),
        (SHEET, lambda xml: xml.replace(b"Slug", b"x" * 40_000), "characters in cell A1"),
        (SHEET, lambda xml: xml[:-40], "not an .xlsx"),
        ("[Content_Types].xml", lambda xml: b"", "not an .xlsx"),
    ],
)
def test_a_swollen_or_damaged_workbook_is_refused(importlinks, path, change, cause):
    run = importlinks(with_part(path, change))
    assert (run.status, cause in run.text, exported()) == (2, True, {})


def test_a_sheet_that_understates_its_size_is_read_whole(importlinks):
    importlinks(with_part(SHEET, lambda xml: xml.replace(b"A1:B2", b"A1:A1")))
    assert list(destinations()) == ["a"]
