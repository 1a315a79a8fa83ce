"""What a check has to say about an address."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    DANGER = "danger"

    @property
    def severity(self) -> int:
        """0 for a note, up to 2 for a danger. Sort by this: levels compare alphabetically."""
        return ("note", "warning", "danger").index(self)


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Level
    message: str
