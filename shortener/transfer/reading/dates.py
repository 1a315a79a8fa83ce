"""Dates in the spellings that databases, APIs and spreadsheets write."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser
from django.utils import timezone

from shortener.transfer.models import DateOrder
from shortener.transfer.reading.records import UnreadableFile, excerpt

_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?(.*)", re.DOTALL)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_HOURS_EAST = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}


class DateSurvey:
    """Settles whether 01/02/2024 is in January or February by the other dates of its file."""

    def __init__(self) -> None:
        self.evidence: dict[str, str] = {}
        self.doubt = ""

    def see(self, text: str, place: str) -> None:
        if not (match := _YEAR_LAST.match(text)):
            return
        first, second = int(match[1]), int(match[3])
        example = f"“{excerpt(text)}” ({place})"
        if second <= 12 < first <= 31:
            self.evidence.setdefault(DateOrder.DAY_FIRST, example)
        elif first <= 12 < second <= 31:
            self.evidence.setdefault(DateOrder.MONTH_FIRST, example)
        # With dots, the day comes first unless the file shows otherwise.
        elif first != second and 0 < first <= 12 and 0 < second <= 12 and match[2] != ".":
            self.doubt = self.doubt or example

    def order(self) -> str:
        if self.doubt and len(self.evidence) != 1:
            others = " and ".join(self.evidence.values())
            why = f"the file has both {others}" if others else "no other date in the file tells"
            raise UnreadableFile(
                f"The date {self.doubt} is ambiguous: it may start with the day or the month, and "
                f"{why}. Choose with --date-order day-first or --date-order month-first."
            )
        return next(iter(self.evidence)) if len(self.evidence) == 1 else DateOrder.DAY_FIRST


def read_date(text: str, order: str) -> datetime | None:
    """In UTC. A time without a zone is in the service's own. Raises `ValueError`."""
    if text.lower() in ("", "0", "never") or text.startswith("0000-00-00"):
        return None
    try:
        moment = _parse(text, order) if len(text) < 80 else None
        if moment and 1970 <= moment.year < 9000:
            zone = moment.tzinfo or timezone.get_default_timezone()
            return moment.replace(tzinfo=zone).astimezone(UTC)
        # Databases write "never" as the last day that they can hold.
        if moment and moment.year == 9999:
            return None
    except (ValueError, ArithmeticError, OSError):
        pass
    raise ValueError("is not a date such as 2024-01-31 14:30")


def _parse(text: str, order: str) -> datetime | None:
    if _NUMBER.fullmatch(text) and not (text.isdecimal() and len(text) in (8, 14)):
        return _from_number(float(text.replace(",", ".")))
    if match := _YEAR_LAST.match(text):
        day, month = int(match[1]), int(match[3])
        if month > 12 or (day <= 12 and order == DateOrder.MONTH_FIRST):
            day, month = month, day
        text = f"{match[4]:0>4}-{month:02}-{day:02}{match[5]}"
        text = f"20{text[2:]}" if len(match[4]) == 2 else text
    if not text.isdecimal():
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    # In GMT+0200, dateutil would reverse the sign as POSIX does. No export means that.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])| \(.*\)$|(?<=\d{4}) UTC$(?<=[+-]\d{4} UTC)", "", text)
    # Whatever the text leaves out comes from the default, so two defaults expose a partial date.
    one, other = (
        parser.parse(text, default=datetime(n, n, n), tzinfos=_offset)  # noqa: DTZ001
        for n in (1, 3)
    )
    return one if one == other else None


def _from_number(number: float) -> datetime | None:
    if 25_569 <= number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number >= 1e8:
        return datetime.fromtimestamp(number / 1000 if number >= 1e11 else number, UTC)
    return None


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in _HOURS_EAST:
        raise ValueError(name)
    return _HOURS_EAST[name] * 3600
