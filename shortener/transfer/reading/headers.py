"""Where a table begins: its header and separator, or the start of a bare list of addresses."""

import csv
import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from shortener.transfer.reading.columns import recognise, repeated_name
from shortener.transfer.reading.records import UnreadableFile, excerpt

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100
MAX_HEADER_LENGTH = 20_000

BLANKS = f"{SEPARATORS} \r\n"
_ADDRESS = re.compile(r"""["<]?(?:[a-z][a-z0-9+.-]*://|[\w-]+(?:\.[\w-]+)+(?:[/:?#"]|$))""", re.I)


@dataclass
class Header:
    line: int
    separator: str
    names: tuple[str, ...]
    positions: dict[str, int]


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def find_header(top: list[tuple[int, str]]) -> Header | None:
    """The line that names the most columns we know, a destination among them."""
    best = None
    for number, line in top:
        if "://" in line:
            continue
        for separator in SEPARATORS:
            names = tuple(name.strip() for name in split_line(line, separator))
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
        message = _("Line %(line)d names two columns “%(name)s”. Rename one.")
        raise UnreadableFile(message % {"line": best.line, "name": excerpt(name)})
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
            _ADDRESS.match(cell) for line in between for cell in split_line(line, earlier.separator)
        )
    )


def start_of_list(top: list[tuple[int, str]]) -> int:
    """The first line of a bare list of addresses. Anything else needs a header."""
    filled = [(number, line.strip(BLANKS)) for number, line in top if line.strip(BLANKS)]
    if not filled:
        raise UnreadableFile(_("The file is empty."))
    addresses = [line for _number, line in top if _ADDRESS.match(line.strip(BLANKS))]
    if not addresses or any(_has_columns(addresses, separator) for separator in SEPARATORS):
        message = _(
            "No column is named as the destination. Above the rows, put a header that calls it "
            "“url”, “long url”, “destination” or “target”, and any short name “slug”. "
            "Line %(line)d reads: %(text)s"
        )
        raise UnreadableFile(message % {"line": filled[0][0], "text": excerpt(filled[0][1])})
    # Lines before the first address are skipped as titles. A line such as `javascript:…` starts the
    # list too, so that it is reported as refused instead of skipped.
    return next(n for n, line in filled if _ADDRESS.match(line) or re.match(r"\w+:\S", line))


def _has_columns(lines: list[str], separator: str) -> bool:
    rows = [split_line(line, separator) for line in lines]
    is_regular = separator == "\t" or all(len(row) > 1 for row in rows)
    return is_regular and any(sum(bool(cell.strip()) for cell in row) > 1 for row in rows)


def padding_of(top: list[tuple[int, str]]) -> str:
    """The separators that end every line of a list, which are a spreadsheet's empty columns."""
    lines = [line.strip() for _number, line in top if _ADDRESS.match(line.strip(BLANKS))]
    ends = [line[len(line.rstrip(BLANKS)) :] for line in lines]
    shortest = min(ends, key=len)
    return shortest if len(ends) > 1 and all(end.endswith(shortest) for end in ends) else ""
