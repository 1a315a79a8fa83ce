"""Giving a workbook back. It is a copy of the values, so that nothing in it can run."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter

from shortener.transfer.reading import archives
from shortener.transfer.reading.records import MAX_COLUMNS
from shortener.transfer.reading.workbooks import sheet_path
from shortener.transfer.sheets.planning import Step
from shortener.transfer.sheets.returning import with_results
from shortener.transfer.sheets.sheet import Sheet

COLUMN_WIDTH = 32


def as_workbook(sheet: Sheet, steps: Sequence[Step]) -> bytes:
    sent, file = io.BytesIO(sheet.content), io.BytesIO()
    with ZipFile(sent) as archive:
        extras = archives.inspect(archive)
    copy = openpyxl.Workbook(write_only=True)
    book = openpyxl.load_workbook(sent, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for table in sheet.leftovers.tables:
            source, target = book[table.title], copy.create_sheet(table.title)
            for column in range(1, table.width + 3):
                target.column_dimensions[get_column_letter(column)].width = COLUMN_WIDTH
            rows = _copied_rows(source, target, extras[sheet_path(source)])
            for cells in with_results(rows, table, steps):
                target.append([_cell(target, c or None) if type(c) is str else c for c in cells])
    copy.save(file)
    return file.getvalue()


def _copied_rows(
    source: Any, target: Any, extras: archives.Extras
) -> Iterator[tuple[int, list[Any]]]:
    rows = source.iter_rows(max_row=extras.last_row or 1, max_col=MAX_COLUMNS)
    for number, row in enumerate(rows, 1):
        copies = {}
        for column, cell in enumerate(row):
            if cell.value is not None:
                copies[column] = copy = _cell(target, cell.value)
                copy.number_format = cell.number_format
                # A cell may show a label, and hold the row's address only as its hyperlink.
                address = extras.hyperlinks.get(cell.coordinate, "")
                if address.lower().startswith(("http://", "https://", "mailto:")):
                    copy.hyperlink = address
        yield number, [copies.get(column, "") for column in range(max(copies, default=-1) + 1)]


def _cell(target: Any, value: Any) -> Cell:
    if not isinstance(value, str):
        return WriteOnlyCell(target, value)
    cell = WriteOnlyCell(target, ILLEGAL_CHARACTERS_RE.sub("", value))
    # openpyxl would store a text that starts with = as a formula.
    cell.data_type = "s"
    return cell
