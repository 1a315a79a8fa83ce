"""What a page that asks for a secret says about itself, before anyone has judged it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self


class Secret(StrEnum):
    PASSWORD = "password"
    CARD = "card"
    CODE = "code"


class Source(StrEnum):
    """Where on a page a clue was found. These values are stored."""

    # The clue is a text.
    TITLE = "title"
    SITE_NAME = "site-name"
    HEADING = "heading"
    LOGO_TEXT = "logo-text"
    COPYRIGHT = "copyright"
    # The clue is an address without its query.
    CANONICAL = "canonical"
    ICON = "icon"
    LOGO = "logo"
    STYLE = "style"
    METADATA = "metadata"  # Its feed, its picture for social networks, and the like.
    FORM = "form"
    FILE = "file"
    MANY_FILES = "many-files"
    LINK = "link"
    MANY_LINKS = "many-links"
    MOST_LINKS = "most-links"

    @property
    def is_text(self) -> bool:
        return self in (self.TITLE, self.SITE_NAME, self.HEADING, self.LOGO_TEXT, self.COPYRIGHT)


class Clue(NamedTuple):
    source: Source
    value: str


@dataclass(frozen=True, slots=True)
class PageFacts:
    secret: Secret
    # The origin, such as `https://example.org/`, to which the form sends the secret. It is empty
    # unless that is another site.
    receiver: str = ""
    clues: tuple[Clue, ...] = ()
    is_article: bool = False

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`, also after a trip through JSON."""
        clues = tuple(Clue(Source(source), value) for source, value in stored["clues"])
        return cls(Secret(stored["secret"]), stored["receiver"], clues, stored["is_article"])
