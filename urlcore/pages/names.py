"""How closely a text on a page, such as its title, gives someone's name."""

import re
import unicodedata
from enum import IntEnum
from functools import cache, cached_property
from itertools import accumulate

import regex

from urlcore.hosts.confusables import look_key
from urlcore.words import data_rows

# A title often joins the page's name and the site's, as in "Sign in – Example".
_SEPARATOR = re.compile(r"\s[-/~.]+\s|[|–—·•»«›>©:,()\[\]]|\.\s")
_IGNORED = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Mark}®™℠]")
_WORD = re.compile(r"[^\W_]+")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "&": " und "})
_MAX_WORDS, _MAX_WORDS_IN_NAME, _MAX_PARTS = 20, 6, 10
_MAX_WORDS_IN_SITE_NAME = 3
_SHORTEST_ABBREVIATION, _SHORTEST_STEM, _TELLING_LENGTH = 3, 5, 7


class Match(IntEnum):
    NONE = 0
    MENTIONS = 1  # "Friends of Example"
    BEGINS = 2  # "Example Owners' Club"
    PART = 3  # "Example | Films and series"
    WHOLE = 4  # "Sign in to your Example account"


@cache
def listed(kind: str) -> frozenset[str]:
    """The words of one kind in `data/sign-in-pages.txt`."""
    rows = data_rows("sign-in-pages.txt")
    return frozenset(word for row in rows if row[0] == kind for word in row[1:])


def name_key(name: str) -> str:
    """The same for `uni-köln` and `Uni Koln`, and for letters that look alike."""
    return "".join(_words(name))


def _words(text: str) -> list[str]:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", _IGNORED.sub("", text)))
    return [look_key(word) for word in _WORD.findall(plain)[:_MAX_WORDS]]


@cache
def _plain_words() -> frozenset[str]:
    bait = (word for row in data_rows("bait-words.txt") for word in row[1:])
    years = map(str, range(1990, 2100))
    return frozenset(map(name_key, (*listed("plain"), *bait, *years)))


class Text:
    """A text, read once so that many names can be looked up in it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches: dict[str, Match] = {}
        # Each part that says more than "Sign in", as words.
        self._parts: list[list[str]] = []
        for spelling in dict.fromkeys((text, text.lower().translate(_SPELT_OUT))):
            parts = [_words(part) for part in _SEPARATOR.split(spelling, _MAX_PARTS)]
            telling = [part for part in parts if not _is_plain(part)]
            self._parts += telling
            for part in parts:
                self._add(part, is_alone=all(other is part for other in telling))

    @property
    def is_plain(self) -> bool:
        """Whether it names no one and nothing, as "Sign in to your account" does."""
        return not self._parts

    @property
    def may_be_a_name(self) -> bool:
        return bool(self._parts) and len(self._parts[0]) <= _MAX_WORDS_IN_SITE_NAME

    @cached_property
    def last_part(self) -> "Text":
        return Text(_SEPARATOR.split(self._text)[-1])

    def match(self, key: str) -> Match:
        return self._matches.get(key, Match.NONE)

    def loose_match(self, key: str) -> Match:
        """Also finds a name that a domain shortens, as `uni-beispiel` does Universität Beispiel."""
        best = self.match(key)
        # A domain often adds a word to the name, as `examplecruises` does to Example.
        for size in range(max(_SHORTEST_STEM, len(key) // 2), len(key)):
            best = max(best, min(self.match(key[:size]), Match.MENTIONS))
        for part in self._parts if len(key) >= _SHORTEST_ABBREVIATION else ():
            for start in range(len(part)):
                if end := _end_of_shortened(key, part, start):
                    found = _placed(part, start, end, is_alone=False)
                    # A few initials fit many names by chance.
                    most = Match.PART if len(key) >= _TELLING_LENGTH else Match.BEGINS
                    best = max(best, min(found, most))
        return best

    def _add(self, part: list[str], is_alone: bool) -> None:
        for start in range(len(part)):
            runs = accumulate(part[start : start + _MAX_WORDS_IN_NAME])
            for end, key in enumerate(runs, start + 1):
                self._matches[key] = max(self.match(key), _placed(part, start, end, is_alone))


def _is_plain(words: list[str]) -> bool:
    return _plain_words().issuperset(words)


def _placed(part: list[str], start: int, end: int, is_alone: bool) -> Match:
    # If it goes on for long, it is a sentence about the name and no longer a name.
    if not _is_plain(part[:start]) or not _is_plain(part[end + _MAX_WORDS_IN_SITE_NAME - 1 :]):
        return Match.MENTIONS
    if not _is_plain(part[end:]):
        return Match.BEGINS
    return Match.WHOLE if is_alone else Match.PART


def _end_of_shortened(key: str, words: list[str], start: int) -> int:
    """Where a run of words ends whose beginnings spell the key, or 0. It may skip plain words."""
    spelt = {0}
    for end, word in enumerate(words[start : start + _MAX_WORDS_IN_NAME], start + 1):
        longer = {
            done + size
            for done in spelt
            for size in range(1, min(len(word), len(key) - done) + 1)
            if key.startswith(word[:size], done)
        }
        if len(key) in longer and end > start + 1:
            return end
        spelt = longer - {len(key)} | (spelt if end > start + 1 and _is_plain([word]) else set())
        if not spelt:
            break
    return 0
