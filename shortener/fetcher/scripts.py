"""Where a page's scripts send the browser, as far as that can be told without running them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .javascript import Code, Unreadable
from .markup import Element

MAX_SCRIPT_LENGTH = 32 * 1024
MAX_DEPTH = 20
# A longer timer ends an idle session or refreshes the news; it does not pass a visitor on.
MAX_DELAY = 60
# What we assume of a timer whose delay is computed, in seconds.
UNKNOWN_DELAY = 30

_RUNNING_TYPE = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma|j)script[0-9.]*")
_UNPROMPTED_EVENTS = frozenset(
    {"onload", "onerror", "onpageshow", "onfocus", "ontoggle", "onanimationstart", "onbegin"}
)

# These patterns match statements in the form that `javascript.Code` gives them.
_WINDOW = r"(?:(?:window|top|self|parent|document|globalThis)\.){0,3}"
_NAME = r"[\w$]++"
_PARENS = r"\(\d++\)"
_BLOCK = r"\{\d++\}"
_GO = rf"location(?:\.href)? = (?P<value>[^;,]*+)|location\.(?:replace|assign) (?P<call>{_PARENS})"
_GOES = re.compile(rf"{_WINDOW}(?:{_GO})")
_MAY_GO = re.compile(
    rf"\b(?:{_GO}|(?:eval|submit|open|window\.stop) \(|location(?:\.\w++)? (?:\+ )?= )"
)
_KEEPS_THE_REST = re.compile(rf"(?: \+ {_WINDOW}location\.(?:search|hash)){{1,2}}$")
_SUBMITS = re.compile(rf"[^&|?=]*\.submit {_PARENS}")
_FUNCTION = rf"(?:async )?function(?: (?P<name>{_NAME}))? {_PARENS} (?P<body>{_BLOCK})"
_DECLARES = re.compile(rf"(?:var|let|const) ({_NAME}) = (.*)")
_CALLBACK = re.compile(rf"{_FUNCTION}|(?:async )?(?:{_PARENS}|{_NAME}) => (?P<result>.*)")
_CALLS = re.compile(
    rf"(?:! |void )?(?P<callee>{_FUNCTION}|{_PARENS}|{_NAME}) (?P<arguments>{_PARENS})"
)
_TIMER = re.compile(rf"(?:(?:var |let |const )?{_NAME} = )?{_WINDOW}setTimeout ({_PARENS})")
_ON_LOAD = re.compile(rf"{_WINDOW}onload = (.*)")
_LISTENS = re.compile(rf"{_WINDOW}addEventListener ({_PARENS})")
_JQUERY_READY = re.compile(rf"(?:\$|jQuery)(?: {_PARENS}\.ready)? ({_PARENS})")
_CONTROL = re.compile(r"(?:if|else|for|while|do|switch|with|return|throw)(?![\w$])")
_SETS_A_LITERAL = re.compile(
    rf'(?:(?:(?:var|let|const) (?!location ){_NAME}|document\.title) = )?(?:"\d+"|\d+|true|false)?'
)
_LOGS = re.compile(rf"console\.\w+ ({_PARENS})")


@dataclass(frozen=True, slots=True)
class Scripts:
    idle: bool  # There is no script, or we understood all of it and it leads nowhere.
    hidden: bool  # There is code that we could not read.
    may_leave: bool  # Some statement leads on, if only in a handler or under a condition.
    leaves: bool  # Such a statement runs without a condition or the visitor's help.
    address: str | None  # Where to, if all statements that lead on give one literal address.
    delay: float  # The seconds for which timers hold it back.


def read_scripts(elements: Sequence[Element]) -> Scripts:
    reader = _Reader()
    programs = []
    hidden = False
    for element in elements:
        sources, has_more = _sources(element)
        hidden |= has_more
        for source in sources:
            if (program := reader.load(source)) is None:
                hidden = True
            else:
                programs.append(program)
    for program in programs:
        reader.declare(program)
    for program in programs:
        reader.run(program, 0)
    addresses = {
        reader.address(found)
        for text in (*programs, *reader.code.groups)
        for found in _MAY_GO.finditer(text)
    } | reader.reached
    return Scripts(
        idle=not hidden and all(map(reader.is_idle, programs)),
        hidden=hidden,
        may_leave=bool(addresses),
        leaves=bool(reader.reached),
        address=addresses.pop() if len(addresses) == 1 else None,
        delay=reader.delay,
    )


def _sources(element: Element) -> tuple[list[str], bool]:
    """The code that an element runs as the page loads, and whether it has code that we miss."""
    attributes = element.attributes
    if element.name == "script":
        if not _RUNNING_TYPE.fullmatch(attributes.get("type", "").strip().lower()):
            return [], False
        if "src" in attributes or "nomodule" in attributes:
            return [], True
        return [element.text], False
    if element.name in ("body", "frameset") and "onload" in attributes:
        return [attributes["onload"]], False
    return [], element.name == "svg:script" or not _UNPROMPTED_EVENTS.isdisjoint(attributes)


class _Reader:
    """Walks through the statements that are certain to run, and each function at most once."""

    def __init__(self) -> None:
        self.code = Code()
        self.reached: set[str | None] = set()  # None stands for an address that is computed.
        self.delay = 0.0
        self._clock = 0.0  # The seconds that pass before the current statement runs.
        self._functions: dict[str, str] = {}

    def load(self, source: str) -> str | None:
        try:
            return self.code.add(source) if len(source) <= MAX_SCRIPT_LENGTH else None
        except Unreadable:
            return None

    def address(self, found: re.Match[str]) -> str | None:
        value = self.code.inside(found["call"]) if found["call"] else found["value"] or ""
        return self.code.literal(_KEEPS_THE_REST.sub("", value.strip()))

    def is_idle(self, block: str) -> bool:
        return all(
            _SETS_A_LITERAL.fullmatch(
                self.code.inside(logs[1]) if (logs := _LOGS.fullmatch(statement)) else statement
            )
            for statement in _split(block, ";")
        )

    def declare(self, block: str) -> None:
        for statement in _split(block, ";"):
            if (found := _CALLBACK.fullmatch(statement)) and found["name"]:
                self._functions[found["name"]] = statement
            elif (found := _DECLARES.fullmatch(statement)) and _CALLBACK.fullmatch(found[2]):
                self._functions[found[1]] = found[2]

    def run(self, block: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            return
        for statement in _split(block, ";"):
            if _DECLARES.match(statement):
                # In `var a = 1, location = b`, "location" is only the name of a variable.
                self._evaluate(_split(statement, ",")[0], depth + 1)
            elif not _CONTROL.match(statement):
                for expression in _split(statement, ","):
                    self._evaluate(expression, depth + 1)
            elif re.search(r"\b(?:return|throw)\b", statement) or any(
                int(number) in self.code.exits for number in re.findall(r"\{(\d+)\}", statement)
            ):
                return  # Whether the rest of the block runs depends on a condition.

    def _evaluate(self, expression: str, depth: int) -> None:
        if found := _GOES.fullmatch(expression):
            address = self.address(found)
            if not (address or "").startswith("#"):
                self.reached.add(address)
                self.delay = max(self.delay, self._clock)
        elif _SUBMITS.fullmatch(expression):
            self.reached.add(None)
        elif found := _TIMER.fullmatch(expression):
            self._set_timer(self._arguments(found[1]), depth)
        elif found := _ON_LOAD.fullmatch(expression):
            self._call(found[1], depth)
        elif found := _LISTENS.fullmatch(expression):
            event, listener, *_ = self._arguments(found[1])
            if self.code.literal(event) in ("load", "DOMContentLoaded", "pageshow"):
                self._call(listener, depth)
        elif found := _JQUERY_READY.fullmatch(expression):
            self._call(self.code.inside(found[1]), depth)
        elif found := _CALLS.fullmatch(expression):
            callee = found["callee"]
            self._call(self.code.inside(callee) if callee[0] == "(" else callee, depth)
        elif found := re.match(rf"(?:try )?({_BLOCK}|{_PARENS}$)", expression):
            self.run(self.code.inside(found[1]), depth)

    def _arguments(self, group: str) -> list[str]:
        return [*_split(self.code.inside(group), ","), ""]

    def _set_timer(self, arguments: list[str], depth: int) -> None:
        callback, delay, *_ = arguments
        factors = _split(delay or "0", "*")
        known = [float(each) for each in factors if re.fullmatch("[0-9]+(?:e[0-9]+)?", each)]
        seconds = math.prod(known) / 1000
        if len(known) < len(factors):
            seconds = max(UNKNOWN_DELAY, seconds)
        if not seconds <= MAX_DELAY:  # Infinity times zero is not a number.
            return
        before = self._clock
        self._clock += seconds
        if (source := self.code.literal(callback)) is None:
            self._call(callback, depth)
        else:
            self.run(self.load(source) or "", depth)
        self._clock = before

    def _call(self, callback: str, depth: int) -> None:
        if found := _CALLBACK.fullmatch(self._functions.pop(callback, callback)):
            body = found["body"] or found["result"]
            if re.fullmatch(_BLOCK, body):
                body = self.code.inside(body)
                self.declare(body)
            self.run(body, depth)


def _split(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator)]
