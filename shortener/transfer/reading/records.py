"""What the CSV and JSON readers hand on, before any value is interpreted."""

import re
from dataclasses import dataclass, field
from typing import Any

import urlcore

# Leaves room for years of daily sums in one cell of our own export.
MAX_RECORD_LENGTH = 16 * 1024 * 1024

# One that stands alone may be a person's. As the host of a URL it is a destination.
IP_ADDRESS = re.compile(
    r"(?<![\w./@])(?:(?:::ffff:)?\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    r"|(?<!//\[)(?<!:)(?:(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|[\da-f:]{0,37}::[\da-f:]{0,37})(?!\w))",
    re.IGNORECASE,
)


class UnreadableFile(Exception):
    """The file as a whole cannot be imported. The message names the cause and the way out."""


@dataclass(slots=True)
class Record:
    place: str
    # By our name for the column. Text, except for lists and objects from JSON.
    cells: dict[str, Any]
    # Why the row cannot be taken apart reliably, if so.
    damage: str = ""


@dataclass
class Leftovers:
    """What a file held besides its links."""

    columns: dict[str, None] = field(default_factory=dict)
    skipped_lines: list[int] = field(default_factory=list)
    # How many links the source says that it has, in an answer from its API.
    announced: int = 0

    def skip(self, line: int) -> None:
        if len(self.skipped_lines) < 100:
            self.skipped_lines.append(line)

    def ignore(self, column: str) -> None:
        if len(self.columns) < 100:
            self.columns[column] = None


def excerpt(text: object, limit: int = 100) -> str:
    """Text from a file, fit for a terminal and without anybody's IP address."""
    whole = str(text)
    # The margin keeps the cut from leaving half an address.
    text = IP_ADDRESS.sub("[IP address]", whole[: limit + 50])
    is_whole = len(text) <= limit and len(whole) <= limit + 50
    return urlcore.visible(text if is_whole else f"{text[:limit]}…")


def too_long(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The row at line {line} has more than {MAX_RECORD_LENGTH:,} characters. "
        "Check it for a quotation mark that is never closed."
    )
