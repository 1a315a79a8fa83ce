"""Characters that cannot be seen, and how to show them."""

import unicodedata

import regex

# Controls, format characters, fillers, variation selectors, every blank but the plain space,
# lone surrogates and the empty Braille cell.
INVISIBLE_CLASS = r"[[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[ ]]"
INVISIBLE = regex.compile(INVISIBLE_CLASS, regex.V1)
_SURROGATE = regex.compile(r"\p{Cs}")


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def visible(text: str) -> str:
    """Spell out invisible, control and direction-changing characters, as in `a[U+202E]b`."""
    if text.isascii() and text.isprintable():
        return text
    return INVISIBLE.sub(lambda match: f"[{code_point(match[0])}]", text)


def describe(character: str) -> str:
    """Name a character for a message: `а (U+0430 CYRILLIC SMALL LETTER A)`."""
    name = f"{code_point(character)} {unicodedata.name(character, '')}".strip()
    return name if character == " " or INVISIBLE.match(character) else f"{character} ({name})"


def excerpt(text: str, limit: int = 120) -> str:
    """Users' text, fit to be quoted in a message."""
    return visible(text if len(text) <= limit else f"{text[:limit]}…")


def well_formed(text: str) -> str:
    """Replace lone surrogates with U+FFFD, as a browser does before it parses."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
