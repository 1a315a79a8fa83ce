"""What a check has to say about an address."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    DANGER = "danger"

    @property
    def severity(self) -> int:
        """0 for a note, 2 for a danger. Levels themselves compare as text."""
        return ("note", "warning", "danger").index(self)


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Level
    message: str
