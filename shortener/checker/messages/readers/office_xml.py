"""The text and links of one XML file in a Word, Excel or PowerPoint file.

We go by the names of elements without their namespaces, so that one pass serves documents, headers,
notes, comments, sheets, slides and drawings, in the usual and in the strict form of the standard.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.etree.ElementTree import ParseError, iterparse

from shortener.checker.messages.parts import Kind, Part

_TEXTS = {"t", "text", "delText", "HyperlinkBase"}
_PAGE_MARGINS = re.compile(r"(?:odd|even|first)(?:Header|Footer)")
_BREAKS = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
_PARAGRAPHS = {"p", "si", "c", "text", "HyperlinkBase"}
_LINKS = {"hyperlink", "hlinkClick", "hlinkHover", "hlinkMouseOver"}
_RUNNING_ACTIONS = ("ppaction://program", "ppaction://macro")
_FIELD_WORD = re.compile(r'"([^"]*+)"?|(\S++)')
_FETCHING_FIELDS = {"INCLUDEPICTURE", "INCLUDETEXT", "IMPORT", "LINK"}
_STRING = r'"((?:[^"]|"")*+)"'
_FUNCTION = re.compile(
    rf"\b(?:HYPERLINK|WEBSERVICE|IMAGE)\(\s*+(?P<target>(?:{_STRING}\s*+&?\s*+)*+)(?P<ends>[,)])?",
    re.IGNORECASE,
)


@dataclass
class _Field:
    """Word spreads a field's code over several runs, and what it shows over the next ones."""

    code: str
    start: int


class OfficeXml:
    def __init__(self, name: str, targets: dict[str, str], shared_strings: list[str]) -> None:
        """`targets` has the addresses of its relationships. We add to `shared_strings`."""
        self.paragraphs: list[str] = []
        self._name, self._targets, self._shared_strings = name, targets, shared_strings
        # The open paragraph's text, in runs.
        self._runs: list[str] = []
        self._fields: list[_Field] = []
        self._cells: dict[str, str] = {}
        self._value = self._formula = self._run_target = ""

    def read(self, source: IO[bytes]) -> Iterator[Part]:
        starts = []
        try:
            for event, element in iterparse(source, ("start", "end")):
                if event == "start":
                    starts.append(len(self._runs))
                    continue
                tag, start = element.tag.rpartition("}")[2], starts.pop()
                given = {key.rpartition("}")[2]: value for key, value in element.items()}
                self._take_text(tag, given, element.text or "")
                yield from self._links(tag, given, start)
                if tag in _PARAGRAPHS:
                    self._end_paragraph(tag, given)
                element.clear()
        except ParseError:
            yield Part(Kind.DAMAGED, self._name)
        self._end_paragraph("", {})

    def _take_text(self, tag: str, given: dict[str, str], text: str) -> None:
        if tag in _TEXTS:
            self._runs.append(text)
        elif tag in _BREAKS:
            self._runs.append(_BREAKS[tag])
        elif tag == "v":
            self._value = text
        elif tag in ("f", "definedName"):
            self._formula = text
        elif tag == "instrText" and self._fields:
            self._fields[-1].code += text
        elif tag == "fldChar" and given.get("fldCharType") == "begin":
            self._fields.append(_Field("", len(self._runs)))
        elif tag == "textpath":
            self.paragraphs.append(given.get("string", ""))
        elif _PAGE_MARGINS.fullmatch(tag):
            # An ampersand begins a code for a position, font or size, and two stand for one.
            plain = re.sub(r'(&&)|&(?:"[^"]*"|K\w{6}|\d+|\w)', lambda code: code[1] or " ", text)
            self.paragraphs.append(plain.replace("&&", "&"))
        if tag == "c" and given.get("t") == "str":
            self._runs.append(self._value)
        elif tag == "c" and given.get("t") == "s" and self._value.isdecimal():
            self._runs += self._shared_strings[int(self._value) : int(self._value) + 1]

    def _end_paragraph(self, tag: str, given: dict[str, str]) -> None:
        text = "".join(self._runs)
        self._runs.clear()
        if tag == "si":
            self._shared_strings.append(text)
        # Only a text with a dot or a colon can hold an address, which spares most of a large sheet.
        if "." in text or ":" in text:
            self.paragraphs.append(text)
            if tag == "c":
                self._cells[given.get("r", "")] = text
        self._value = ""

    def _links(self, tag: str, given: dict[str, str], start: int) -> Iterator[Part]:
        if tag == "ddeLink" or given.get("action", "").startswith(_RUNNING_ACTIONS):
            yield Part(Kind.SCRIPT, self._name)
        if address := given.get("href") or (tag == "webPr" and given.get("url")):
            yield Part(Kind.LINK, address)
        if tag in _LINKS and (target := self._targets.get(given.get("id", ""))):
            if place := given.get("anchor") or given.get("location"):
                target = f"{target.partition('#')[0]}#{place}"
            yield _link(target, self._cells.get(given.get("ref", "")) or self._since(start))
            self._run_target = target if tag == "hlinkClick" else ""
        elif tag == "r" and self._run_target:
            # On a slide, a link is a property of a run, and comes before that run's text.
            yield _link(self._run_target, self._since(start))
            self._run_target = ""
        elif tag == "cNvPr":
            self._run_target = ""
        elif tag == "fldSimple":
            yield from self._field_links(_Field(given.get("instr", ""), start))
        elif tag == "fldChar" and given.get("fldCharType") == "end" and self._fields:
            yield from self._field_links(self._fields.pop())
        elif tag in ("c", "definedName") and self._formula:
            yield from self._formula_links(self._since(start))
            self._formula = ""

    def _since(self, start: int) -> str:
        return "".join(self._runs[start:])

    def _field_links(self, field: _Field) -> Iterator[Part]:
        command, *words = [quoted or bare for quoted, bare in _FIELD_WORD.findall(field.code)] or [
            ""
        ]
        if command.upper() in ("DDE", "DDEAUTO"):
            yield Part(Kind.SCRIPT, self._name)
        elif command.upper() in _FETCHING_FIELDS:
            self.paragraphs += (word for word in words if "://" in word)
        elif command.upper() == "HYPERLINK":
            # These switches take a value: a place in the target, a tooltip and a window.
            pairs = list(zip(["", *words], words, strict=False))
            place = "".join(f"#{word}" for before, word in pairs if before == r"\l")
            for before, word in pairs:
                if before not in (r"\l", r"\o", r"\t") and not re.fullmatch(r"\\\w", word):
                    yield _link(word.replace("\\\\", "\\") + place, self._since(field.start))

    def _formula_links(self, shown: str) -> Iterator[Part]:
        for call in _FUNCTION.finditer(self._formula):
            target = "".join(re.findall(_STRING, call["target"])).replace('""', '"')
            if call["ends"]:
                yield _link(target, shown)
            elif not target.startswith(("#", "mailto:")):
                self.paragraphs += re.findall(_STRING, self._formula)
                yield Part(Kind.COMPUTED_LINK, self._name)


def _link(target: str, shown: str) -> Part:
    return Part(Kind.LINK, target, {"text": shown})
