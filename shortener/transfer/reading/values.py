"""Readers for cells other than dates.

The text of a `ValueError` goes into the report after "The clicks value “x”" or the like.
"""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from django.contrib.auth.hashers import get_hasher, identify_hasher

MAX_COUNT = 10**15
MAX_HASH_ROUNDS = 10_000_000
ABSENT = frozenset({"", "null", "NULL", "\\N"})
# What people write for no limit or no date.
NEVER = frozenset({"-", "–", "never", "none", "unlimited", "nie", "unbegrenzt", "unbefristet"})

_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([,. '’_])\d{2,3})*([,. '’_])\d{3})(?:(?!\3)[.,]0+)?")
_DECIMAL = re.compile(r"\+?\d+(?:[.,]\d+)?(?:e[+-]?\d\d?)?", re.IGNORECASE)
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
_YES = frozenset({"true", "t", "yes", "y", "1", "1.0", "x", "on", "ja", "wahr"})
_NO = frozenset({"false", "f", "no", "n", "0", "0.0", "", "-", "off", "nein", "falsch", "none"})

Days = list[tuple[date, int, int]]
Referrers = list[tuple[date, str, int]]


def read_count(text: str) -> int | None:
    """A count is whole, so both 1,500 and 1.500 are fifteen hundred."""
    if len(text) < 15 and text.isdecimal():
        return int(text)
    if text in ("", "-"):
        return None
    text = unicodedata.normalize("NFKC", text) if len(text) < 40 else ""
    if grouped := _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", grouped[1])
    if _DECIMAL.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number <= MAX_COUNT and number == int(number):
            return int(number)
    raise ValueError("is not a whole number such as 1500")


def read_flag(text: str) -> bool:
    if is_flag(text):
        return text.lower() in _YES
    raise ValueError("is neither true nor false")


def is_flag(text: str) -> bool:
    return text.lower() in _YES or text.lower() in _NO


def is_set(text: str) -> bool:
    """For a cell that holds either a flag or the thing itself, such as a password."""
    return text.lower() not in _NO


def read_password_hash(text: str) -> str:
    """The hash if we can check passwords against it in reasonable time. No report may quote it."""
    with suppress(ValueError, TypeError):
        hasher = identify_hasher(text)
        if hasher.algorithm == get_hasher().algorithm and text.isprintable():
            parts = hasher.decode(text)
            if parts["salt"] and 0 < parts.get("iterations", 1) <= MAX_HASH_ROUNDS:
                return text
    return ""


def printable(text: str) -> str:
    """One line, without the control characters that other products let into titles."""
    return " ".join(_UNPRINTABLE.sub("", text).split())


def read_list(cell: Any) -> list[str]:
    """A JSON list, else items between bars, else between commas or semicolons."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, str):
        cell = cell.split("|") if "|" in cell else re.split("[,;]", cell)
    if not isinstance(cell, list):
        raise ValueError("is not a list")
    items = [item.get("name") if isinstance(item, dict) else item for item in cell]
    return [text for item in items if item is not None and (text := printable(str(item)))]


def read_days(cell: Any) -> Days:
    return _read_sums(cell, "day", "clicks", "bot_clicks", keys=1)


def read_referrers(cell: Any) -> Referrers:
    return _read_sums(cell, "day", "site", "clicks", keys=2)


def _read_sums(cell: Any, *names: str, keys: int) -> list[Any]:
    try:
        entries = json.loads(cell or "[]") if isinstance(cell, str) else cell
        sums = [tuple(_sum_part(name, entry[name]) for name in names) for entry in entries]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ValueError(f"is not a list of objects with {', '.join(names)}") from None
    return sorted({each[:keys]: each for each in sums}.values())


def _sum_part(name: str, value: Any) -> date | str | int:
    if name == "day":
        return date.fromisoformat(value)
    if name == "site":
        return printable(value)[:253]
    return read_count(str(value)) or 0
