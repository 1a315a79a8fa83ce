"""Finds the known name that a word resembles, without going through all of them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum

from urlcore.hosts.lookalikes import plain_look

_DIGITS_AS_LETTERS = str.maketrans("3457", "east")
_SHORTEST_MISSPELT = 4
# The rows of English and German keyboards, and their columns in both slants.
_NEIGHBOURING_KEYS = """
    1234567890 qwertyuiop tzu asdfghjkl zxcvbnm yx
    qaz wsx edc rfv tgb yhn ujm ik ol ay zh esz rdx tfc ygv uhb ijn okm pl wa sy zg
"""
_ALIKE_TO_EYE_OR_EAR = "aeiouy bdpq gq9 ijl1 ltf ceo hnb mnr uvw ckq szc xzs kx dt fv gk gj b68 z2"


class Likeness(IntEnum):
    """The closest comes first. Hyphens are overlooked throughout."""

    SAME = 0
    # It reads the same at a glance: `paypa1`, `päypal`.
    LOOK = 1
    # A letter is doubled, a double is single, or two have changed places: `paypall`, `papyal`.
    STUMBLE = 2
    # Any other letter is added or missing.
    LENGTH = 3
    # One letter is replaced.
    LETTER = 4


class Names:
    """An index of names without hyphens."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        self._by_look = {_look(name): name for name in sorted(self._names)}
        # One slip cannot change both ends of a name, so either end finds the candidates.
        self._by_end: dict[tuple[str, int], list[str]] = {}
        for name in sorted(self._names):
            if len(name) >= _SHORTEST_MISSPELT:
                for key in _ends(name):
                    for length in (len(name) - 1, len(name), len(name) + 1):
                        self._by_end.setdefault((key, length), []).append(name)

    def resembled_by(self, word: str) -> Iterator[tuple[str, Likeness]]:
        word = word.replace("-", "")
        if word in self._names:
            yield word, Likeness.SAME
        elif name := self._by_look.get(_look(word)):
            yield name, Likeness.LOOK
        else:
            for key in _ends(word):
                for name in self._by_end.get((key, len(word)), ()):
                    if likeness := _slip(word, name):
                        yield name, likeness


def is_unrelated_letter(word: str, name: str) -> bool:
    """Whether the one letter that replaces another would be neither mistyped nor misread for it.

    >>> is_unrelated_letter("examplg", "example"), is_unrelated_letter("examplw", "example")
    (True, False)
    """
    new, old = next(pair for pair in zip(word, name, strict=True) if pair[0] != pair[1])
    is_near = new + old in _NEIGHBOURING_KEYS or old + new in _NEIGHBOURING_KEYS
    is_alike = any(new in group and old in group for group in _ALIKE_TO_EYE_OR_EAR.split())
    return new.isascii() and not (is_near or is_alike)


def _look(word: str) -> str:
    return plain_look(word).translate(_DIGITS_AS_LETTERS)


def _ends(word: str) -> tuple[str, str]:
    return f"^{word[:2]}", f"{word[-2:]}$"


def _slip(word: str, name: str) -> Likeness | None:
    """The one slip that turns `name` into `word`, if one is enough."""
    short, long = (word, name) if len(word) < len(name) else (name, word)
    at = 0
    while at < len(short) and short[at] == long[at]:
        at += 1
    if len(short) < len(long):
        if short[at:] != long[at + 1 :]:
            return None
        return Likeness.STUMBLE if at and long[at] == long[at - 1] else Likeness.LENGTH
    if short[at + 1 :] == long[at + 1 :]:
        # Names that differ in a number, like `bank98` and `bank99`, are a series.
        return None if (short[at] + long[at]).isdigit() else Likeness.LETTER
    swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return Likeness.STUMBLE if swapped else None
