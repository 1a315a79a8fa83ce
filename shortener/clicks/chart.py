"""A bar chart of visits by day or by month, measured out for the template `clicks/chart.html`.

Widths are shares of the page's width and heights are pixels, so that the chart fits any screen
while its labels keep their size. They are text, so that no language writes them with a comma.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count

from django.utils.formats import date_format, get_format, number_format

BASELINE = 130
PLOT_HEIGHT = 120
MAX_STEPS = 4


@dataclass(frozen=True)
class Period:
    start: date
    clicks: int
    bot_clicks: int


@dataclass(frozen=True)
class Column:
    """A day or month with visits: people below, and automated ones as a narrower bar on top."""

    day: Period
    people_left: str
    people_top: int
    people_height: int
    bots_left: str
    bots_top: int
    bots_height: int


@dataclass(frozen=True)
class Chart:
    left: str
    people_width: str
    bots_width: str
    columns: list[Column]
    # The height and label of each line of the scale.
    levels: list[tuple[int, str]]
    # The position, label and text anchor of each marked day.
    marks: list[tuple[str, str, str]]
    by_month: bool


def chart_of(days: Sequence[Period], *, by_month: bool = False) -> Chart | None:
    """None if no day had a visit. Days may come in any order, and missing ones count as empty.

    With `by_month`, each of `days` is a whole month.
    """
    visited = [day for day in days if day.clicks or day.bot_clicks]
    if not visited:
        return None
    first, last = min(day.start for day in days), max(day.start for day in days)
    number_of, start_of = (
        (_month_number, _month) if by_month else (date.toordinal, date.fromordinal)
    )
    origin = number_of(first)
    length = number_of(last) - origin + 1
    scale = _scale(max(day.clicks + day.bot_clicks for day in visited))
    labels = [number_format(level, force_grouping=True) for level in scale]
    left = 3 + 2.4 * len(labels[-1])
    slot = (100 - left) / length

    def across(offset: float) -> str:
        return _percent(left + offset * slot)

    def height(visits: int) -> int:
        # A single visit stays visible beside thousands.
        return max(2, visits * PLOT_HEIGHT // scale[-1]) if visits else 0

    def column(day: Period) -> Column:
        offset = number_of(day.start) - origin
        people, bots = height(day.clicks), height(day.bot_clicks)
        top = BASELINE - people
        return Column(
            day, across(offset + 0.1), top, people, across(offset + 0.3), top - bots, bots
        )

    # Three full names of months would overlap on a phone.
    month_and_day = get_format("MONTH_DAY_FORMAT").replace("F", "M")
    style = month_and_day if first.year == last.year else "SHORT_DATE_FORMAT"
    if by_month:
        style = "M Y"
    anchors = {length // 2: "middle", 0: "start", length - 1: "end"}
    # With few days, a label has room to stand centred under its wide bar.
    if length < 5:
        anchors = dict.fromkeys((0, length - 1), "middle")
    return Chart(
        left=across(0),
        people_width=_percent(0.8 * slot),
        bots_width=_percent(0.4 * slot),
        columns=[column(day) for day in visited],
        levels=[(BASELINE - height(n), label) for n, label in zip(scale, labels, strict=True)],
        marks=[
            (across(offset + 0.5), date_format(start_of(origin + offset), style), anchor)
            for offset, anchor in sorted(anchors.items())
        ],
        by_month=by_month,
    )


def _month_number(day: date) -> int:
    return 12 * day.year + day.month - 1


def _month(number: int) -> date:
    return date(number // 12, number % 12 + 1, 1)


def _scale(peak: int) -> range:
    """Round numbers from zero up to the first one that is at least `peak`."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * MAX_STEPS >= peak)
    return range(0, peak + step, step)


def _percent(share: float) -> str:
    return f"{share:.3f}%"
