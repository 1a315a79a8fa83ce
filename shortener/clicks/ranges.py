"""The range of days that a report of clicks covers."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field

USUAL_DAYS = 30
MAX_DAYS = 10_000


@dataclass(frozen=True)
class DayRange:
    """Both ends are included."""

    first: date
    last: date

    def days(self) -> list[date]:
        return [self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1)]

    def months(self) -> list[date]:
        """The first day of each month that the range touches."""
        return sorted({day.replace(day=1) for day in self.days()})


def day_range(start: str = "", end: str = "") -> DayRange:
    """Read `from` and `to`. By default the range ends today, and is `USUAL_DAYS` long."""
    last = _day(end, "to") or timezone.localdate()
    first = _day(start, "from") or date.fromordinal(max(1, last.toordinal() - USUAL_DAYS + 1))
    if first > last:
        message = _("The first day, %(first)s, is after the last day, %(last)s.")
        raise invalid_field("from", message % {"first": first, "last": last})
    if (length := (last - first).days + 1) > MAX_DAYS:
        message = _("This range has %(length)d days; the limit is %(max)d.")
        raise invalid_field("from", message % {"length": length, "max": MAX_DAYS})
    return DayRange(first, last)


def _day(text: str, field: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        message = _("This is not a day of the calendar. Write it like 2030-12-31.")
        raise invalid_field(field, message) from None
