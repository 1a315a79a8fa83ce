"""A mailbox file, in which a line that begins with `From ` starts each mail (RFC 4155)."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shortener.checker.messages.files import File

# Not every program escapes such a line in a body, so it must have a time and a header after it.
_START = re.compile(rb"^From (?=[^\n]{0,300}\d:\d\d|- ?\r?\n)[^\n]*+\n(?=[!-9;-~]++:)", re.M)


def fits(file: File) -> bool:
    return file.format not in ("plain", "html") and bool(_START.match(file.data))


def read(file: File) -> Iterator[File]:
    for source in _START.split(file.data)[1:]:
        mail = re.sub(rb"(?m)^>(?=>*+From )", b"", source)
        yield replace(file, data=mail, stated_format="eml")
