"""A file that someone sent us, or that a reader found inside another."""

import re
from dataclasses import dataclass
from functools import cached_property

from shortener.checker.messages.parts import Kind, Part
from shortener.core.decoding import decode

_FORMATS = {"eml": "eml", "msg": "msg", "html": "html", "htm": "html"}
# Texts use the other control characters for blanks and for switching between scripts.
_CONTROL = re.compile("[\x00-\x08\x10-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class File:
    data: bytes
    name: str = ""
    # What the mail or document around it says that it is.
    media_type: str = ""
    charset: str = ""
    # The data is UTF-8 by now, whatever charset it names inside.
    is_decoded: bool = False
    # `eml`, `html` or `plain`, if its sender said so.
    stated_format: str = ""

    @property
    def ending(self) -> str:
        """Windows ignores dots and blanks at the end of a name."""
        _stem, dot, ending = self.name.rstrip(". ").rpartition(".")
        return ending.lower() if dot else ""

    @property
    def format(self) -> str:
        by_type = {"text/html": "html", "text/plain": "" if self.name else "plain"}
        return self.stated_format or _FORMATS.get(self.ending) or by_type.get(self.media_type, "")

    @cached_property
    def text(self) -> str:
        return decode(self.data, "utf-8" if self.is_decoded else self.charset)[0]

    @cached_property
    def is_binary(self) -> bool:
        """A text in UTF-16 has zero bytes too, but no zero characters."""
        start = decode(self.data[:8192], "utf-8" if self.is_decoded else self.charset)[0]
        return "\0" in start

    @property
    def is_garbled(self) -> bool:
        """Whether it is other data that only passes for text. A few stray bytes are no sign."""
        start = self.text[:8192]
        return len(_CONTROL.findall(start)) > 3 + len(start) / 50

    @cached_property
    def signatures(self) -> frozenset[str]:
        """The endings that its first bytes suggest, such as `pdf`."""
        import puremagic

        try:
            matches = puremagic.magic_string(self.data[:8192] or b" ")
        except puremagic.PureError:
            return frozenset()
        return frozenset(each.extension.lstrip(".") for each in matches if each.offset >= 0)

    @property
    def label(self) -> str:
        return self.name or self.media_type

    def unread(self, why: Kind) -> Part:
        return Part(why, self.label)
