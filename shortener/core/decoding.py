"""Turning the bytes of a page or a message into text, as the WHATWG Encoding Standard says."""

import codecs
import re

import webencodings
from webencodings import Encoding

_DECLARATION = re.compile(
    rb"""<(?:meta|\?xml)\s[^<>]*?(?:charset|encoding)\s*+=\s*+["']?([\w:.-]++)""", re.IGNORECASE
)
_DECLARATION_WITHIN_BYTES = 4096


def decode(data: bytes, charset: str = "") -> tuple[str, Encoding]:
    """The text and its encoding. Bytes that do not fit the encoding become U+FFFD.

    A byte order mark decides, then `charset`, then a declaration in the data. Without any of
    them, the data is UTF-8 if it can be, and else Windows-1252.
    """
    return webencodings.decode(data, _named(charset) or _declared(data) or _undeclared(data))


def encoding_of(sample: bytes) -> str:
    """For a text that declares nothing: what its byte order mark says, UTF-8 or Windows-1252."""
    return str(webencodings.decode(sample, _undeclared(sample))[1].name)


def _named(label: str) -> Encoding | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    # This stands for the encodings that browsers refuse, and would blank out every link.
    return encoding if encoding and encoding.name != "replacement" else None


def _declared(data: bytes) -> Encoding | None:
    found = _DECLARATION.search(data, 0, _DECLARATION_WITHIN_BYTES)
    encoding = _named(found[1].decode()) if found else None
    # We have just read the declaration as ASCII, so the data cannot be UTF-16.
    return encoding if encoding and not encoding.name.startswith("utf-16") else None


def _undeclared(data: bytes) -> str:
    try:
        # An incremental decoder accepts data that was cut off in the middle of a letter.
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        return "windows-1252"
    return "utf-8"
