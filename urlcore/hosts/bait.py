"""Takes a label apart into a possible name and the bait words around it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from urlcore.words import data_rows

_SEPARATORS = re.compile(r"[-_]+")
_NUMBER = re.compile(r"\d*")
# These bound the work on a hostile label.
_MAX_PIECES_IN_NAME = 4
_MAX_JOINED_WORDS = 3


class Bait(IntEnum):
    """How much a word gives away. `data/bait-words.txt` explains the kinds."""

    NONE = 0
    FILLER = 1
    PRETEXT = 2
    ALARM = 3


class Split(NamedTuple):
    """One way to read a label: `dhl` amid bait in `mein-dhlpaket`."""

    # The possible name, with its hyphens.
    name: str
    # The strongest bait in the rest of the label, and the strongest that touches the name.
    bait: Bait
    adjacent_bait: Bait
    # Whether the label also has words that are neither this name nor bait.
    has_other_words: bool
    # Whether bait runs into the name without a hyphen.
    is_joined: bool


@cache
def bait_words() -> dict[str, Bait]:
    return {word: Bait[row[0].upper()] for row in data_rows("bait-words.txt") for word in row[1:]}


@cache
def _lengths(backwards: bool) -> dict[str, set[int]]:
    """How long the bait words are that start, or end, with each pair of letters."""
    lengths: dict[str, set[int]] = {}
    for word in bait_words():
        lengths.setdefault(word[-2:] if backwards else word[:2], set()).add(len(word))
    return lengths


def _runs(piece: str, backwards: bool, words_left: int = _MAX_JOINED_WORDS) -> dict[int, Bait]:
    """The length and strength of each run of bait words and numbers at one end of a piece."""
    runs = {0: Bait.NONE}
    if not words_left:
        return runs
    number = _NUMBER.findall(piece[::-1] if backwards else piece)[0] if not piece.isalpha() else ""
    steps = [(len(number), Bait.NONE)] if number else []
    for length in _lengths(backwards).get(piece[-2:] if backwards else piece[:2], ()):
        word = piece[-length:] if backwards else piece[:length]
        if len(word) == length and word in bait_words():
            steps.append((length, bait_words()[word]))
    for length, bait in steps:
        rest = piece[:-length] if backwards else piece[length:]
        for more, more_bait in _runs(rest, backwards, words_left - 1).items():
            runs[length + more] = max(bait, more_bait, runs.get(length + more, Bait.NONE))
    return runs


@lru_cache(maxsize=256)  # Each label of a host is asked about for each of the others.
def bait_in(label: str) -> Bait:
    """The strongest bait among the pieces of a label that are nothing but bait."""
    pieces = _SEPARATORS.split(label)
    return max(_runs(piece, False).get(len(piece), Bait.NONE) for piece in pieces)


def splits(label: str) -> Iterator[Split]:
    """Every way to read a label as a name with other words around it.

    >>> [split.name for split in splits("loginexample-shop")]
    ['loginexample', 'example', 'loginexample-shop', 'example-shop', 'shop']
    """
    pieces = _SEPARATORS.split(label)
    heads = [_runs(piece, False) for piece in pieces]
    tails = [_runs(piece, True) for piece in pieces]
    whole = [head.get(len(piece)) for piece, head in zip(pieces, heads, strict=True)]
    for first in range(len(pieces)):
        for last in range(first, min(first + _MAX_PIECES_IN_NAME, len(pieces))):
            text = "-".join(pieces[first : last + 1])
            rest = whole[:first] + whole[last + 1 :]
            beside = [*filter(None, whole[first - 1 : first] + whole[last + 1 : last + 2])]
            for start, head in heads[first].items():
                for cut, tail in tails[last].items():
                    name = text[start : len(text) - cut]
                    if name and name[0] != "-" != name[-1]:
                        yield Split(
                            name,
                            max(head, tail, *filter(None, rest)),
                            max(head, tail, *beside),
                            None in rest,
                            bool(start or cut),
                        )
