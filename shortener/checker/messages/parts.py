"""The pieces into which a message is taken apart, and the limits on that work."""

from enum import StrEnum
from typing import Any, NamedTuple

MAX_CHARACTERS = 1_000_000
MAX_TAGS = 50_000
MAX_PARTS = 200
# How deep files may lie inside other files.
MAX_DEPTH = 10
# Of a PDF, and the frames of a picture.
MAX_PAGES = 500
MAX_SEARCHED_PAGES = 50
MAX_MEGAPIXELS = 65
# Decoding WebP takes four times as much memory for each pixel as decoding PNG.
MAX_WEBP_MEGAPIXELS = 25
MAX_MEMORY_BYTES = 512 * 1024 * 1024
MAX_SECONDS = 15


class Kind(StrEnum):
    TEXT = "text"
    HTML = "html"
    QR_CODE = "qr-code"
    # An address that a document marks as a link. The fact `text` is what it shows for it.
    LINK = "link"
    # Something that a reader learnt, such as a sender. The content says what the facts are about.
    FACTS = "facts"
    # The unpacking process has finished with a file. Only `unpack` sees this.
    END = "end"
    # The other kinds say why a part gave us nothing to read.
    NO_CODE = "no-code"
    UNREADABLE_CODE = "unreadable-code"
    DAMAGED = "damaged"
    ENCRYPTED = "encrypted"
    ELSEWHERE = "elsewhere"
    SCRIPT = "script"
    TOO_MANY_PIXELS = "too-many-pixels"
    COMPUTED_LINK = "computed-link"
    TOO_MANY_PAGES = "too-many-pages"
    UNKNOWN = "unknown"
    OVER_LIMIT = "over-limit"


READABLE = (Kind.TEXT, Kind.HTML, Kind.QR_CODE, Kind.LINK, Kind.FACTS)


class Part(NamedTuple):
    kind: Kind
    # The text of a readable part, and the file name or type of any other.
    content: str = ""
    # Anything that JSON can hold.
    facts: dict[str, Any] | None = None
