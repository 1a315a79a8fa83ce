"""Splits JavaScript into statements in one pass, so that patterns can be matched against them.

Comments are dropped and tokens are separated by one space. A string, or whatever stands between
brackets, is replaced by its number in a table. So `if (a) { go("x") }` becomes `if (0) {2}`, and no
pattern can match text inside a string or a nested block by accident.
"""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""
      (?P<blank> \s++ | (?://|<!--|-->(?=\s*+\Z)) [^\n\r\u2028\u2029]*+ | /\* .*? (?:\*/|\Z) )
    | (?P<string> (?P<quote>["'`]) (?P<text> (?: (?!(?P=quote))[^\\] | \\. )*+ ) (?P=quote)?+ )
    | (?P<word> [\w$]++ )
    | => | [=!]==? | .
    """,
    re.VERBOSE | re.DOTALL,
)
_REGEX_LITERAL = re.compile(r"/(?:[^\\/\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?")
_ESCAPE = re.compile(r"(?s)\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_HEADS = frozenset({"if", "for", "while", "with"})
# A statement cannot end after the first of these words, or begin with the second.
_WANTS_MORE = re.compile("else|do|var|let|const|function|new|typeof|void|return|case|in|of|await")
_CONTINUES = re.compile("else|catch|finally|in|instanceof")


class Unreadable(Exception):
    """The script is malformed, or uses syntax that could mislead this reader."""


@dataclass(slots=True)
class Code:
    """The tables that the scripts of one page share."""

    strings: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    exits: set[int] = field(default_factory=set)  # The groups with a return or throw at any depth.

    def add(self, source: str) -> str:
        """Read one script, and return its top level."""
        tokens: list[str] = []
        outer: list[tuple[str, list[str]]] = []
        position, new_line, last_exit = 0, False, 0
        while token := _TOKEN.match(source, position):
            position, text = token.end(), token[0]
            if token["blank"]:
                new_line = new_line or "\n" in text or "\r" in text
                continue
            if token["string"]:
                tokens.append(self._string(token["quote"], token["text"]))
            elif text in _BRACKETS:
                outer.append((text, tokens))
                tokens = []
            elif text in ")]}":
                if not outer or _BRACKETS[outer[-1][0]] != text:
                    raise Unreadable
                if last_exit >= len(outer):
                    self.exits.add(len(self.groups))
                    last_exit = len(outer) - 1
                self.groups.append(_joined(tokens))
                opening, tokens = outer.pop()
                tokens.append(f"{opening}{len(self.groups) - 1}{text}")
            elif text == "/" and not _ends_in_value(tokens):
                literal = _REGEX_LITERAL.match(source, token.start())
                position = literal.end() if literal else position
                tokens.append("_regex")
            else:
                may_begin = token["word"] and not _CONTINUES.fullmatch(text)
                if may_begin and _ends_in_value(tokens) and (new_line or tokens[-1][0] == "{"):
                    tokens.append(";")
                if text in ("return", "throw"):
                    last_exit = len(outer)
                tokens.append(text)
            new_line = False
        if outer:
            raise Unreadable
        return _joined(tokens)

    def inside(self, group: str) -> str:
        return self.groups[int(group[1:-1])]

    def literal(self, expression: str) -> str | None:
        """The value of an expression that is one string and nothing else."""
        found = re.fullmatch('"([0-9]+)"', expression)
        return self.strings[int(found[1])] if found else None

    def _string(self, quote: str, text: str) -> str:
        if quote == "`" and "${" in text:
            if text.count("{") != text.count("}"):
                raise Unreadable  # One template inside another hides where the outer one ends.
            return "_template"
        self.strings.append(_ESCAPE.sub(_character, text))
        return f'"{len(self.strings) - 1}"'


def _joined(tokens: list[str]) -> str:
    return " ".join(tokens).replace(" . ", ".")


def _ends_in_value(tokens: list[str]) -> bool:
    if not tokens or (len(tokens) > 1 and tokens[-2] in _HEADS and tokens[-1][0] == "("):
        return False
    last = tokens[-1]
    return (last[-1].isalnum() or last[-1] in '_$")]}') and not _WANTS_MORE.fullmatch(last)


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(int(digits, 16))
    return _ESCAPED.get(escape[4], escape[4])
