"""Decodes a file to import and passes it to the CSV or the JSON reader.

An import reads its file twice, so that an unusable file is refused before anything is stored.
"""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from shortener.transfer.reading.documents import read_json
from shortener.transfer.reading.records import Leftovers, Record, UnreadableFile, excerpt
from shortener.transfer.reading.tables import read_table

_JSON_START = re.compile(r'(?:\s*+(?:```|//|#).*+)*+\s*+(?:\{\s*["}]|\[\s*[\[{"\]])')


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
    text = io.TextIOWrapper(file, codec_for(encoding), newline="")
    try:
        start = text.read(4096)
        text.seek(0)
        if start.startswith("PK\3\4") or start.count("\0") > len(start) / 4:
            raise UnicodeError
        yield from (read_json if _JSON_START.match(start) else read_table)(text, leftovers)
    except UnicodeError as error:
        raise UnreadableFile(
            f"The file is not text in the encoding {encoding}. Save it as CSV in UTF-8, or name "
            "its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error
    finally:
        if not file.closed:
            text.detach()
