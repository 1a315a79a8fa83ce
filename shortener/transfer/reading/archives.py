"""Looks through an .xlsx file before openpyxl does, to refuse one that would exhaust the server.

It also collects what openpyxl's streaming mode leaves out, such as hyperlinks.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from xml.parsers import expat
from zipfile import ZipFile

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from shortener.transfer.reading.records import UnreadableFile, figure

MAX_UNPACKED_BYTES = 64 * 1024 * 1024
MAX_PARTS = 2000
# openpyxl keeps a little for each row and text, and much more for each of the other entries.
LIMITS = {
    gettext_noop("sheets"): 50,
    gettext_noop("rows"): 110_000,
    gettext_noop("different texts"): 600_000,
    gettext_noop("cells and values"): 3_000_000,
    gettext_noop("styles, hyperlinks and other entries"): 200_000,
}
_KINDS = {
    "sheet": "sheets",
    "row": "rows",
    "si": "different texts",
    **dict.fromkeys(["c", "v", "f", "is", "t"], "cells and values"),
}
_HYPERLINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"((?:[^"]|"")*+)"\s*[,;)]', re.IGNORECASE)


def too_large(most: int, of_what: str) -> UnreadableFile:
    message = _("The workbook has more than %(max)s %(what)s. Save its links as CSV.")
    return UnreadableFile(message % {"max": figure(most), "what": of_what})


@contextmanager
def library_errors() -> Iterator[None]:
    """zipfile and openpyxl raise errors of almost every type for a damaged file."""
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:
        message = _(
            "The file is a ZIP archive, but not an .xlsx workbook that can be read. "
            "Unpack it, or save it again as .xlsx or CSV."
        )
        raise UnreadableFile(message) from error


@dataclass
class Extras:
    """What one sheet holds besides its values, by cell names such as "B2"."""

    hyperlinks: dict[str, str] = field(default_factory=dict)
    uncomputed: set[str] = field(default_factory=set)
    # The last row with a value. A row far below it may be stored just for its format.
    last_row: int = 0


def inspect(archive: ZipFile, most_bytes: int = MAX_UNPACKED_BYTES) -> dict[str, Extras]:
    """Check the limits, and return the extras by the path of their sheet."""
    entries = archive.infolist()
    if len(entries) > MAX_PARTS:
        raise too_large(MAX_PARTS, _("parts"))
    # zipfile never unpacks more than the size that an entry declares.
    if sum(entry.file_size for entry in entries) > most_bytes:
        raise too_large(most_bytes >> 20, _("MiB when unpacked"))
    counts: Counter[str] = Counter()
    parts = {entry.filename: _Part(archive, entry.filename, counts) for entry in entries}
    if sum(part.extras.last_row for part in parts.values()) > LIMITS["rows"]:
        raise too_large(LIMITS["rows"], _("rows"))
    for path, part in parts.items():
        folder, name = posixpath.split(path)
        if relations := parts.get(f"{folder}/_rels/{name}.rels"):
            for cell, relation, fragment in part.linked_cells:
                if target := relations.targets.get(relation):
                    part.extras.hyperlinks[cell] = target + fragment
    return {path: part.extras for path, part in parts.items()}


class _Part:
    """One file in the archive, read as a stream."""

    def __init__(self, archive: ZipFile, path: str, counts: Counter[str]) -> None:
        self.counts = counts
        self.extras = Extras()
        self.targets: dict[str, str] = {}
        self.linked_cells: list[tuple[str, str, str]] = []
        self._cell: dict[str, str] = {}
        self._tag = ""
        self._row = 0
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._text
        # Pictures are not XML. If a part that matters is broken, openpyxl will say so.
        with archive.open(path) as content, suppress(expat.ExpatError):
            while piece := content.read(1024 * 1024):
                parser.Parse(piece)

    def _refuse_doctype(self, name: str, *_details: object) -> None:
        # A document type can define entities that expand without bound. No workbook has one.
        raise ValueError(name)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._tag = tag = name.rpartition(" ")[2]
        kind = _KINDS.get(tag, "styles, hyperlinks and other entries")
        self.counts[kind] += 1
        if self.counts[kind] > LIMITS[kind]:
            raise too_large(LIMITS[kind], _(kind))
        if tag in ("v", "is", "f"):
            self.extras.last_row = max(self.extras.last_row, self._row)
        if tag == "row":
            self._row = int(attributes.get("r", self._row + 1))
        elif tag == "c":
            self._cell = attributes
        elif tag == "f" and self._cell.get("t") != "str":
            self.extras.uncomputed.add(self._cell.get("r", ""))
        elif tag == "Relationship":
            self.targets[attributes.get("Id", "")] = attributes.get("Target", "")
        elif tag == "hyperlink":
            relation = next((text for key, text in attributes.items() if key.endswith(" id")), "")
            fragment = f"#{attributes['location']}" if attributes.get("location") else ""
            first_cell = attributes.get("ref", "").partition(":")[0]
            self.linked_cells.append((first_cell, relation, fragment))

    def _text(self, text: str) -> None:
        cell = self._cell.get("r", "")
        if self._tag == "v" and text.strip():
            self.extras.uncomputed.discard(cell)
        elif self._tag == "f" and (match := _HYPERLINK_FORMULA.match(text)):
            self.extras.hyperlinks[cell] = match[1].replace('""', '"')
            self.extras.uncomputed.discard(cell)
