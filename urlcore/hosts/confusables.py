"""Which characters look alike, from the confusables table of UTS #39."""

import json
import unicodedata
from functools import cache
from importlib.resources import files

import regex

_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# A capital I looks like l, and its lower case is i. A key that ignores both case and appearance
# must therefore treat i and l as the same letter.
_ASCII_LOOKS = str.maketrans(
    {"i": "l", "1": "l", "|": "l", "0": "o", "m": "rn", "`": "'", '"': "''"}
)


@cache
def _prototypes() -> dict[int, str]:
    """Map each character to the text that it can be mistaken for.

    The library lists each pair in both directions. A prototype is the side that several
    characters point to; of a lone pair it is the longer side, else the lower code point.

    We read its data file, because its `is_confusable` misses a sixth of these characters, and
    stored keys must not change.
    """
    source = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    table = json.loads(source)
    prototypes = {}
    for key, partners in table.items():
        # Right-to-left entries are wrapped in direction marks.
        character, other = key.strip("\u200e"), partners[0]["c"].strip("\u200e")
        if len(character) != 1 or len(partners) != 1:
            continue
        if len(table[partners[0]["c"]]) > 1 or len(other) > 1 or other < character:
            prototypes[ord(character)] = unicodedata.normalize("NFD", other)
    return prototypes


def skeleton(text: str) -> str:
    """The UTS #39 skeleton: equal for texts that look the same."""
    decomposed = unicodedata.normalize("NFD", _IGNORABLE.sub("", text))
    return unicodedata.normalize("NFD", decomposed.translate(_prototypes()))


def _folded_look(character: str) -> str:
    """The skeleton of a lower-case letter, or of its capital if only that looks Latin.

    For example, Cyrillic т counts as t, because its capital Т looks like a Latin T.
    """
    small = skeleton(character)
    if small.isascii():
        return small.lower()
    capital = skeleton(character.upper())
    return capital.lower() if capital.isascii() else small.casefold()


def look_key(text: str) -> str:
    """A key shared by texts that differ only by case or look: `PayPal`, `paypa1`, `раураl`.

    Keys are stored, so a change to this function needs a data migration.
    """
    key = text.casefold()
    if not key.isascii():
        key = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", key).casefold())
        key = unicodedata.normalize("NFD", "".join(map(_folded_look, key)))
    return key.translate(_ASCII_LOOKS)
