"""What the CSV and JSON readers hand on, before any value is interpreted."""

from dataclasses import dataclass, field
from typing import Any

import urlcore

# Leaves room for years of daily sums in one cell of our own export.
MAX_RECORD_LENGTH = 16 * 1024 * 1024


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
    """Text from a file, fit for a terminal."""
    text = str(text)
    return urlcore.visible(text if len(text) <= limit else f"{text[:limit]}…")


def too_long(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The row at line {line} has more than {MAX_RECORD_LENGTH:,} characters. "
        "Check it for a quotation mark that is never closed."
    )
