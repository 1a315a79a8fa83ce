"""Rows from CSV as people save it: any common separator, notes above and totals below."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from shortener.transfer import formulas
from shortener.transfer.reading.columns import NAMING, recognise, repeated_name
from shortener.transfer.reading.records import (
    IP_ADDRESS,
    MAX_RECORD_LENGTH,
    Leftovers,
    Record,
    UnreadableFile,
    excerpt,
    too_long,
)

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100
MAX_HEADER_LENGTH = 20_000

_BLANKS = f"{SEPARATORS} \r\n"
_ADDRESS = re.compile(r"""["<]?(?:[a-z][a-z0-9+.-]*://|[\w-]+(?:\.[\w-]+)+(?:[/:?#"]|$))""", re.I)
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"[,;|\s]*')
_IP_COLUMN = re.compile(r"(?<![a-z])ip(?![a-z])", re.I)
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt):?", re.I)
_FIGURE = re.compile(r"[\d.,' ]*")
_UNIT = re.compile(r"\(.{0,20}\)|\[.{0,20}\]|[-–—=]*")

csv.field_size_limit(MAX_RECORD_LENGTH)


@dataclass
class Header:
    line: int
    separator: str
    names: tuple[str, ...]
    positions: dict[str, int]


def read_table(text: TextIO, leftovers: Leftovers) -> Iterator[Record]:
    lines = numbered_lines(text)
    top = [(n, line[:MAX_HEADER_LENGTH]) for n, line in islice(lines, HEADER_WITHIN_LINES)]
    header = _find_header(top)
    start = header.line + 1 if header else _start_of_list(top)
    for number, line in top[: (header.line if header else start) - 1]:
        if line.strip(_BLANKS):
            leftovers.skip(number)
    text.seek(0)
    body = islice(numbered_lines(text), start - 1, None)
    if header and len(header.names) > 1:
        return _rows(body, header, leftovers)
    return _addresses(body, "" if header else _padding(top), leftovers)


def numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_LENGTH + 1), ""), 1):
        if len(line) > MAX_RECORD_LENGTH:
            raise too_long(number)
        yield number, line


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(top: list[tuple[int, str]]) -> Header | None:
    """The line that names the most columns we know, a destination among them."""
    best = None
    for number, line in top:
        if "://" in line:
            continue
        for separator in SEPARATORS:
            names = tuple(name.strip() for name in _split(line, separator))
            # Column names are matched without punctuation, so with the wrong separator the whole
            # line "url;" would match as a single column.
            if len(names) == 1 and any(other in line for other in SEPARATORS):
                continue
            positions = recognise(names)
            found = Header(number, separator, names, positions)
            if "url" in positions and (best is None or _is_better(found, best, top)):
                best = found
    if best is None:
        return None
    if len(best.positions) == 1 and any(_ADDRESS.match(line) for _n, line in top[: best.line - 1]):
        return None
    if name := repeated_name(best.names):
        raise UnreadableFile(f"Line {best.line} names two columns “{excerpt(name)}”. Rename one.")
    return best


def _is_better(later: Header, earlier: Header, top: list[tuple[int, str]]) -> bool:
    """Whether `later` is more likely to be the header than `earlier`.

    A title such as "Links" also looks like a header, but no addresses stand between it and the real
    header.
    """
    if len(later.positions) != len(earlier.positions):
        return len(later.positions) > len(earlier.positions)
    between = (line for _number, line in top[earlier.line : later.line - 1])
    return (
        later.line > earlier.line
        and later.names != earlier.names
        and sum(map(bool, later.names)) >= sum(map(bool, earlier.names))
        and not any(
            _ADDRESS.match(cell) for line in between for cell in _split(line, earlier.separator)
        )
    )


def _start_of_list(top: list[tuple[int, str]]) -> int:
    """The first line of a bare list of addresses. Anything else needs a header."""
    filled = [(number, line.strip(_BLANKS)) for number, line in top if line.strip(_BLANKS)]
    if not filled:
        raise UnreadableFile("The file is empty.")
    addresses = [line for _number, line in top if _ADDRESS.match(line.strip(_BLANKS))]
    if not addresses or any(_has_columns(addresses, separator) for separator in SEPARATORS):
        raise UnreadableFile(
            "No column is named as the destination. Above the rows, put a header that calls it "
            "“url”, “long url”, “destination” or “target”, and any short name “slug”. "
            f"Line {filled[0][0]} reads: {excerpt(filled[0][1])}"
        )
    # Lines before the first address are skipped as titles. A line such as `javascript:…` starts the
    # list too, so that it is reported as refused instead of skipped.
    return next(n for n, line in filled if _ADDRESS.match(line) or re.match(r"\w+:\S", line))


def _has_columns(lines: list[str], separator: str) -> bool:
    rows = [_split(line, separator) for line in lines]
    is_regular = separator == "\t" or all(len(row) > 1 for row in rows)
    return is_regular and any(sum(bool(cell.strip()) for cell in row) > 1 for row in rows)


def _padding(top: list[tuple[int, str]]) -> str:
    """The separators that end every line of a list, which are a spreadsheet's empty columns."""
    lines = [line.strip() for _number, line in top if _ADDRESS.match(line.strip(_BLANKS))]
    ends = [line[len(line.rstrip(_BLANKS)) :] for line in lines]
    shortest = min(ends, key=len)
    return shortest if len(ends) > 1 and all(end.endswith(shortest) for end in ends) else ""


def _addresses(
    lines: Iterable[tuple[int, str]], padding: str, leftovers: Leftovers
) -> Iterator[Record]:
    """With one column, a comma or semicolon is part of the address."""
    for number, line in lines:
        address = line.lstrip(_BLANKS).strip().removesuffix(padding)
        if quoted := _QUOTED.fullmatch(address):
            address = quoted[1].replace('""', '"').strip()
        if address.startswith("```"):
            leftovers.skip(number)
        elif address.strip('"'):
            yield Record(f"line {number}", {"url": address})


def _rows(
    lines: Iterator[tuple[int, str]], header: Header, leftovers: Leftovers
) -> Iterator[Record]:
    width, positions = len(header.names), header.positions
    # Text in a nameless last column may be the end of an address that contains the separator.
    if not any(header.names[positions["url"] + 1 :]):
        width = positions["url"] + 1
    unused = {n for n in range(width) if n not in positions.values()}
    is_our_export = {"made_anonymously", "typed"} <= positions.keys()
    named = max(n for n, name in enumerate(header.names, 1) if name)
    omits_cells = False
    for number, raw, is_ended in _split_rows(lines, header.separator):
        cells = [cell.strip() for cell in raw]
        if not any(cells):
            continue
        cells += [""] * (width - len(cells))
        if "/" not in cells[positions["url"]] and _is_decoration(cells, header):
            leftovers.skip(number)
            continue
        for position in [position for position in unused if cells[position]]:
            leftovers.ignore(header.names[position] or f"column {position + 1}")
            unused.remove(position)
        if any(cells[width:]):
            # Every cell after the stray separator has moved, so only the first can be trusted.
            first = {meaning: cells[0] for meaning, position in positions.items() if not position}
            damage = (
                f"It has {len(raw)} cells, but the header has {width}. "
                f"Put quotation marks around a cell that contains {header.separator!r}."
            )
            yield Record(f"line {number}", first, damage)
            continue
        if is_our_export:
            if positions["typed"] < len(raw):
                cells[positions["typed"]] = raw[positions["typed"]]
            cells = [formulas.restore(cell) for cell in cells]
        if len(raw) < named:
            may_be_cut = not is_ended and not omits_cells
            if damaged := _lacking_cells(number, cells[: len(raw)], header, may_be_cut):
                yield damaged
                continue
            omits_cells = True
        yield Record(f"line {number}", {meaning: cells[n] for meaning, n in positions.items()})


def _lacking_cells(
    number: int, cells: list[str], header: Header, may_be_cut: bool
) -> Record | None:
    """Return a damaged record for a row that has too few cells.

    Return None if the row seems only to leave out empty cells at its end, which is harmless.
    """
    ip_column = next((n for n, name in enumerate(header.names) if _IP_COLUMN.search(name)), 0)
    if any(map(IP_ADDRESS.fullmatch, cells[:ip_column])):
        trusted, cause = 1, "Its cells have moved to the left. Add the missing one."
    elif may_be_cut:
        trusted = len(cells) - 1
        cause = "The file seems to be cut off here. If the row is whole, end it with a line break."
    else:
        return None
    kept = {
        name: cells[n] for name, n in header.positions.items() if n < trusted and name in NAMING
    }
    damage = f"It has {len(cells)} of the header's {len(header.names)} cells. {cause}"
    return Record(f"line {number}", kept, damage)


def _is_decoration(cells: list[str], header: Header) -> bool:
    """Whether the row is no link but a repeated header, units, totals or a code fence."""
    words = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
    has_figure = len(words) < sum(map(bool, cells))
    return (
        recognise(tuple(cell[:200] for cell in cells)) == header.positions
        or all(_UNIT.fullmatch(cell) for cell in cells)
        or (has_figure and len(words) == 1 and bool(_TOTAL.fullmatch(words[0])))
        or cells[0].startswith("```")
    )


def _split_rows(
    lines: Iterator[tuple[int, str]], separator: str
) -> Iterator[tuple[int, list[str], bool]]:
    """Yield each row's line number, its cells, and whether a line break ends it.

    A quotation mark that is never closed raises an error, so that it cannot hide the rows after it.
    """
    taken: list[tuple[int, str]] = []
    length = 0

    def feed() -> Iterator[str]:
        nonlocal length
        for number, line in lines:
            taken.append((number, line))
            length += len(line)
            if length > MAX_RECORD_LENGTH:
                raise too_long(taken[0][0])
            yield line

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        length = 0
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if len(taken) > 1 or "end of data" in str(error):
                raise UnreadableFile(
                    f"Line {taken[0][0]} opens a quotation mark that is not closed where its cell "
                    'ends. Close it, and write a quotation mark inside a cell as "".'
                ) from error
            cells = _split(taken[0][1], separator)
        if cells is None:
            return
        yield taken[0][0], cells, taken[-1][1][-1] in "\r\n"
