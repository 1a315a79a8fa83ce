"""A member's file as the importer's reader sees it, within the lower limits of a web request."""

import io
import re
from dataclasses import dataclass, field
from zipfile import ZipFile

from django.utils.translation import gettext as _

from shortener.transfer import formulas
from shortener.transfer.reading import archives
from shortener.transfer.reading.columns import Choices
from shortener.transfer.reading.dates import DateSurvey
from shortener.transfer.reading.records import (
    MAX_CELL_LENGTH,
    MAX_COLUMNS,
    Leftovers,
    Record,
    Table,
    UnclearColumns,
    UnreadableFile,
    excerpt,
    figure,
)
from shortener.transfer.reading.source import ZIP_START, read_records
from shortener.transfer.wording import member_wording

MAX_ROWS = 5000
# Reading takes time for what is no link too: empty lines, other sheets and formats.
MAX_LINES = 10 * MAX_ROWS
MAX_WORKBOOK_ROWS = 2 * MAX_ROWS
MAX_UNPACKED_BYTES = 16 * 1024 * 1024
MAX_CHARACTERS = 5_000_000

# The two columns that we add. A sheet that has the second one is a sheet that we gave back.
SHORT_URL, RESULT = "short_url", "upload_result"
DATES = ("expires_at", "starts_at")

_UTM = re.compile(r"utm[ _-]([\w -]{1,50})", re.IGNORECASE)


@dataclass
class Row:
    table: Table
    line: int
    # By our names for the columns.
    cells: dict[str, str]
    # The campaign parameters, such as {"utm_source": "poster"}.
    parameters: dict[str, str]
    damage: str
    unread_restriction: str

    def column(self, meaning: str) -> str:
        """What the sheet calls a column."""
        position = self.table.positions[meaning]
        return excerpt(self.table.names[position] or position + 1)


@dataclass
class Sheet:
    content: bytes
    encoding: str
    # As the member chose it, and as the dates are read.
    chosen_date_order: str
    date_order: str = ""
    # Why there are no rows until the member has chosen columns.
    problem: str = ""
    rows: list[Row] = field(default_factory=list)
    leftovers: Leftovers = field(default_factory=Leftovers)

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(ZIP_START)


def read_sheet(content: bytes, encoding: str, date_order: str, choices: Choices = ()) -> Sheet:
    """Raises `UnreadableFile`."""
    sheet = Sheet(content, encoding, date_order, leftovers=Leftovers(choices))
    _check_size(sheet)
    try:
        _read_rows(sheet)
    except UnclearColumns as error:
        sheet.rows, sheet.problem = [], error.worded(member_wording())
    return sheet


def _read_rows(sheet: Sheet) -> None:
    dates, room = DateSurvey(), MAX_CHARACTERS
    for record in read_records(io.BytesIO(sheet.content), sheet.encoding, sheet.leftovers):
        if not sheet.leftovers.tables:
            raise UnreadableFile(_("The file is JSON. Upload a CSV or .xlsx file."))
        table = sheet.leftovers.tables[-1]
        if not sheet.rows or sheet.rows[-1].table is not table:
            _check_header(table)
        room -= _checked_length(record)
        if len(sheet.rows) == MAX_ROWS:
            raise _too_many(_("%(max)s rows"), MAX_ROWS)
        if room < 0:
            raise _too_many(_("%(max)s characters"), MAX_CHARACTERS)
        sheet.rows.append(row := _row(record, table))
        for meaning in DATES:
            dates.see(row.cells.get(meaning, ""), record.place, is_past=False)
    if not sheet.rows:
        raise UnreadableFile(_("There is no row below the header."))
    sheet.date_order = sheet.chosen_date_order or dates.order()


def parameter_in(column: str) -> str:
    """The campaign parameter that a column holds, if any: utm_source for “UTM Source” too."""
    match = _UTM.fullmatch(column)
    return f"utm_{re.sub('[ -]', '_', match[1].lower())}" if match else ""


def _row(record: Record, table: Table) -> Row:
    as_typed = formulas.restore if RESULT in table.names else str
    cells = {meaning: as_typed(text) for meaning, text in record.cells.items()}
    parameters = {
        name: as_typed(text) for key, text in record.unread.items() if (name := parameter_in(key))
    }
    return Row(table, record.line, cells, parameters, record.damage, record.unread_restriction)


def _check_size(sheet: Sheet) -> None:
    if sheet.is_workbook:
        with archives.library_errors(), ZipFile(io.BytesIO(sheet.content)) as archive:
            parts = archives.inspect(archive, MAX_UNPACKED_BYTES).values()
        if max((part.last_row for part in parts), default=0) > MAX_WORKBOOK_ROWS:
            raise _too_many(_("%(max)s rows"), MAX_ROWS)
    elif max(sheet.content.count(b"\n"), sheet.content.count(b"\r")) > MAX_LINES:
        raise _too_many(_("%(max)s rows, counting empty ones"), MAX_ROWS)


def _check_header(table: Table) -> None:
    if table.width > MAX_COLUMNS:
        raise _too_many(_("%(max)s columns"), MAX_COLUMNS)
    names = [name for name in map(parameter_in, table.names) if name]
    if twice := next((name for name in names if names.count(name) > 1), None):
        message = _("Line %(line)d names two columns “%(name)s”. Rename one.")
        raise UnreadableFile(message % {"line": table.header_line, "name": twice})


def _checked_length(record: Record) -> int:
    lengths = [len(text) for text in (*record.cells.values(), *record.unread.values())]
    if max(lengths, default=0) > MAX_CELL_LENGTH:
        message = _("A cell in %(place)s has more than %(max)s characters.")
        raise UnreadableFile(message % {"place": record.place, "max": figure(MAX_CELL_LENGTH)})
    return sum(lengths)


def _too_many(limit: str, most: int) -> UnreadableFile:
    message = _("The sheet has more than %(limit)s. Split it, or remove what is not needed.")
    return UnreadableFile(message % {"limit": limit % {"max": figure(most)}})
