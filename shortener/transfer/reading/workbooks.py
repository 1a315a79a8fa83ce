"""Rows from an .xlsx file. Each sheet is written out as text and read like any other table."""

import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, datetime, time
from itertools import islice
from typing import IO, Any, TextIO
from zipfile import ZipFile

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter

from shortener.transfer.reading import archives
from shortener.transfer.reading.columns import NAMING
from shortener.transfer.reading.headers import (
    HEADER_WITHIN_LINES,
    MAX_HEADER_LENGTH,
    Header,
    find_header,
)
from shortener.transfer.reading.records import (
    MAX_CELL_LENGTH,
    MAX_COLUMNS,
    Leftovers,
    Record,
    UnreadableFile,
    excerpt,
)
from shortener.transfer.reading.tables import read_table

_LINKING = frozenset({"url", "short_url", "vague_short_url"})
_WHOLE_ADDRESS = re.compile(r"https?://\S+(?<!…)(?<!\.\.\.)", re.IGNORECASE)

# openpyxl warns of styles and extensions that it would lose on saving, which we never do.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(file: IO[bytes], leftovers: Leftovers) -> Iterator[Record]:
    with archives.library_errors():
        with ZipFile(file) as archive:
            extras = archives.inspect(archive)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        with archives.library_errors():
            # A sheet is taken once, however many names point at it.
            by_path = {sheet_path(each): each for each in book.worksheets}
            sheets = [_Sheet(each, extras[path]) for path, each in by_path.items()]
        filled = [sheet for sheet in sheets if not sheet.is_empty]
        visible = [sheet for sheet in filled if sheet.is_visible]
        chosen = [sheet for sheet in visible if sheet.header] or visible[:1]
        if not chosen:
            raise UnreadableFile(_("The workbook has no visible sheet with anything in it."))
        if skipped := [sheet.name for sheet in filled if sheet not in chosen]:
            note = _("Sheets skipped as hidden or without a destination column: %(sheets)s.")
            leftovers.notes.append(note % {"sheets": ", ".join(skipped)})
        room = archives.MAX_UNPACKED_BYTES
        for sheet in chosen:
            of_sheet = _("of %(sheet)s") % {"sheet": sheet.name}
            leftovers.sheet = f" {of_sheet}" if len(filled) > 1 else ""
            leftovers.sheet_title = sheet.sheet.title
            with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as text:
                with archives.library_errors():
                    room -= sheet.write(text, room)
                text.seek(0)
                yield from read_table(text, leftovers, sheet_width=sheet.width)
            if sheet.misleading:
                note = _(
                    "In %(sheet)s, these cells show one address and link to another. The one "
                    "shown counts: %(cells)s."
                )
                cells = ", ".join(sheet.misleading)
                leftovers.notes.append(note % {"sheet": sheet.name, "cells": cells})


def sheet_path(sheet: Any) -> str:
    """Where a sheet lies in the archive, so that we can read its hyperlinks ourselves.

    openpyxl's public way to them loads the whole workbook, which takes six times the memory.
    """
    return str(vars(sheet)["_worksheet_path"])


class _Sheet:
    def __init__(self, sheet: Any, extras: archives.Extras) -> None:
        self.sheet, self.extras = sheet, extras
        self.name = f"“{excerpt(sheet.title)}”"
        self.is_visible = sheet.sheet_state == "visible"
        self.width = 1
        self.misleading: list[str] = []
        self.header: Header | None = None
        top = [line[:MAX_HEADER_LENGTH] for line in islice(self._lines(), HEADER_WITHIN_LINES)]
        self.is_empty = not any(line.strip() for line in top)
        self.header = find_header(list(enumerate(top, 1)))

    def write(self, text: TextIO, room: int) -> int:
        """Returns the characters written. One stored text can fill any number of cells."""
        self.misleading.clear()
        written = 0
        for line in self._lines():
            written += text.write(line)
            if written > room:
                raise archives.too_large(archives.MAX_UNPACKED_BYTES, _("characters"))
        return written

    def _lines(self) -> Iterator[str]:
        """One line for each row, so that the report's line numbers are the sheet's row numbers."""
        header = self.header
        meanings = {n: meaning for meaning, n in header.positions.items()} if header else {}
        rows = self.sheet.iter_rows(max_row=self.extras.last_row or 1, max_col=MAX_COLUMNS)
        for number, row in enumerate(rows, 1):
            in_body = header is not None and number > header.line
            texts = {}
            for column, cell in enumerate(row):
                if cell is not EMPTY_CELL:
                    name = f"{get_column_letter(column + 1)}{number}"
                    meaning = meanings.get(column, "") if in_body else ""
                    self._check(cell, name, meaning)
                    text = _as_text(cell)
                    if header is None or meaning in _LINKING:
                        text = self._address(text, name)
                    if len(text) > MAX_CELL_LENGTH:
                        of_what = _("characters in cell %(cell)s") % {"cell": name}
                        raise archives.too_large(MAX_CELL_LENGTH, of_what)
                    if text:
                        texts[column] = text
            width = max(texts, default=0) + 1
            self.width = max(self.width, width)
            yield _line(texts.get(column, "") for column in range(width))

    def _check(self, cell: Any, name: str, meaning: str) -> None:
        if meaning not in ("", "clicks") and name in self.extras.uncomputed:
            message = _(
                "Cell %(cell)s of %(sheet)s holds a formula without its result. "
                "Open the file in a spreadsheet program and save it again."
            )
            raise UnreadableFile(message % {"cell": name, "sheet": self.name})
        if meaning in NAMING and cell.data_type in ("d", "e"):
            message = _(
                "Cell %(cell)s of %(sheet)s should name the link, but holds a date or an error. "
                "Format the column as text and enter the value again."
            )
            raise UnreadableFile(message % {"cell": name, "sheet": self.name})

    def _address(self, shown: str, name: str) -> str:
        """A label gives way to its hyperlink. An address that is written out does not."""
        target = self.extras.hyperlinks.get(name)
        if not target or not _WHOLE_ADDRESS.fullmatch(shown.strip()):
            return target or shown
        if shown.strip().rstrip("/") != target.rstrip("/") and len(self.misleading) < 100:
            self.misleading.append(name)
        return shown


def _as_text(cell: Any) -> str:
    value = cell.value
    # A workbook stores a day as its midnight. Only the cell's format tells that it shows no time.
    if isinstance(value, datetime) and value.time() == time.min and ":" not in cell.number_format:
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # The slug 007 is often stored as 7, with the format 000.
    if type(value) is int and re.fullmatch("0{2,30}", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _line(cells: Iterable[str]) -> str:
    on_one_line = (re.sub("[\r\n]+", " ", cell).replace('"', '""') for cell in cells)
    return "\t".join(cell and f'"{cell}"' for cell in on_one_line) + "\n"
