"""Passes a file to the reader for its format: CSV, JSON or .xlsx.

An import reads its file twice, so that an unusable file is refused before anything is stored.
"""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from shortener.transfer.reading.documents import read_json
from shortener.transfer.reading.records import Leftovers, Record, UnreadableFile, excerpt
from shortener.transfer.reading.tables import read_table

_JSON_START = re.compile(r'(?:\s*+(?:```|//|#).*+)*+\s*+(?:\{\s*["}]|\[\s*[\[{"\]])')
ZIP_START = b"PK\3\4"
_OLD_OR_LOCKED_WORKBOOK_START = b"\xd0\xcf\x11\xe0"
# The table reader would find a header in these formats, and then misread their rows.
_OTHER_FORMATS = {
    gettext_noop("an SQL dump"): re.compile(
        r"(?:\s*+(?:--|/\*|#).*+)*+\s*+(?:(?:INSERT|REPLACE)(?: IGNORE)? INTO \S+\s*(?:\(|VALUES)"
        r"|(?:CREATE|DROP) (?:TABLE|DATABASE) (?:IF |`|\S+ ?[(;])|SET \w+ ?=|PRAGMA \w+=)",
        re.IGNORECASE,
    ),
    gettext_noop("XML or a web page"): re.compile(
        r"\s*<(?:\?xml|!doctype|html|rss)", re.IGNORECASE
    ),
}


def codec_for(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)
    except (LookupError, ValueError) as error:
        raise UnreadableFile(
            f"“{excerpt(encoding)}” is not an encoding. Examples: utf-8, utf-16, cp1252."
        ) from error
    return "utf-8-sig" if name == "utf-8" else name


def read_records(file: IO[bytes], encoding: str, leftovers: Leftovers) -> Iterator[Record]:
    file.seek(0)
    signature = file.read(4)
    file.seek(0)
    if signature == _OLD_OR_LOCKED_WORKBOOK_START:
        raise UnreadableFile(
            _("The file is an .xls workbook, or has a password. Save it as .xlsx without one.")
        )
    if signature == ZIP_START:
        # Loaded only now, so that web workers do not carry openpyxl.
        from shortener.transfer.reading.workbooks import read_workbook

        return read_workbook(file, leftovers)
    return _read_text(file, encoding, leftovers)


def _read_text(file: IO[bytes], encoding: str, leftovers: Leftovers) -> Iterator[Record]:
    text = io.TextIOWrapper(file, codec_for(encoding), newline="")
    try:
        start = text.read(4096)
        text.seek(0)
        if start.count("\0") > len(start) / 4:
            raise UnicodeError
        for kind, pattern in _OTHER_FORMATS.items():
            if pattern.match(start):
                message = _("The file is %(kind)s. Export the links as CSV or JSON.")
                raise UnreadableFile(message % {"kind": _(kind)})
        yield from (read_json if _JSON_START.match(start) else read_table)(text, leftovers)
    except UnicodeError as error:
        raise UnreadableFile(
            _("The file is not text in the encoding %(encoding)s.") % {"encoding": encoding},
            _("Save it as CSV in UTF-8, or {choose_encoding}."),
        ) from error
    finally:
        if not file.closed:
            text.detach()
