"""The pieces into which a message is taken apart, and the limits on that work."""

from enum import StrEnum
from typing import NamedTuple

MAX_CHARACTERS = 1_000_000
MAX_TAGS = 50_000
MAX_PARTS = 200
MAX_MEGAPIXELS = 65
# Decoding WebP takes four times as much memory for each pixel as decoding PNG.
MAX_WEBP_MEGAPIXELS = 25
MAX_MEMORY_BYTES = 512 * 1024 * 1024
MAX_SECONDS = 15


class Kind(StrEnum):
    TEXT = "text"
    HTML = "html"
    QR_CODE = "qr-code"
    # The other kinds say why a part gave us nothing to read.
    NO_CODE = "no-code"
    DAMAGED_PICTURE = "damaged-picture"
    TOO_MANY_PIXELS = "too-many-pixels"
    HEIC = "heic"
    OUTLOOK = "outlook"
    UNKNOWN = "unknown"
    OVER_LIMIT = "over-limit"


class Part(NamedTuple):
    kind: Kind
    # The text of a readable part, and the file name or type of any other.
    content: str = ""
