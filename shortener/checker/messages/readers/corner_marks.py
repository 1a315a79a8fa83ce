"""Seeing that a picture shows a QR code, even one that cannot be decoded.

A code has a mark in three corners. Any line through the middle of a mark crosses dark, light,
dark, light and dark in the widths 1:1:3:1:1. The decoder keeps quiet about marks that it cannot
make a code of, although a phone's camera may do better.
"""

import re
from collections.abc import Iterator
from itertools import combinations, islice, pairwise
from math import dist
from typing import NamedTuple

from PIL import Image, ImageOps


def _runs_of(square: float) -> bytes:
    """A pattern for the five runs of a mark whose squares are about this many pixels wide."""
    one = b"{%d,%d}+" % (max(1, square * 0.55), square * 1.6)
    three = b"{%d,%d}+" % (square * 2.4 + 0.9, square * 3.7)
    return rb"\0%s\xff%s\0%s\xff%s\0%s\xff" % (one, one, three, one, one)


# Comparing the widths of all runs in Python would take five times as long as drawing a page.
_MARK = re.compile(
    rb"\xff\0(?<=(?=(%s)).)" % b"|".join(_runs_of(2 * 1.25**power) for power in range(18))
)
# Noise and fine patterns have far more runs that fit than we have time for.
_MAX_TRIES = 20_000
_MAX_MARKS = 200


class _Mark(NamedTuple):
    x: float
    y: float
    width: int


def shows_corner_marks(grey: Image.Image) -> bool:
    """Two are enough, since the third may be covered or cut off."""
    stretched = ImageOps.autocontrast(grey)
    # A code with a transparent background stands on mid grey, and may be dark or light.
    for dark in (range(110), range(146, 256)):
        picture = stretched.point([0 if shade in dark else 255 for shade in range(256)])
        marks = list(islice(dict.fromkeys(_marks(picture)), _MAX_MARKS))
        if any(_belong_together(picture, *pair) for pair in combinations(marks, 2)):
            return True
    return False


def _marks(picture: Image.Image) -> Iterator[_Mark]:
    width, pixels = picture.width, picture.tobytes()
    crossings = (
        (runs.start(1) + len(runs[1]) // 2, len(runs[1]))
        for row in range(0, len(pixels), 4 * width)
        for runs in _MARK.finditer(pixels, row, row + width)
    )
    for start, size in islice(crossings, _MAX_TRIES):
        middle = _middle_along(pixels, start, width, size)
        if middle is None:
            continue
        # Both diagonals must fit too, and so must the lines beside the middle, or noise would.
        aside = max(1, size // 12)
        lines = [(0, width - 1), (0, width + 1), (aside, width), (-aside, width)]
        lines += [(aside * width, 1), (-aside * width, 1)]
        if all(_middle_along(pixels, middle + shift, step, size) for shift, step in lines):
            yield _Mark(middle % width, middle // width, size)


def _middle_along(pixels: bytes, start: int, step: int, size: int) -> int | None:
    """Follow a line through a pixel, and find the middle of the mark in which that pixel lies."""
    before = min(size, start // step)
    first = start - before * step
    for runs in _MARK.finditer(pixels[first : start + size * step : step]):
        middle = runs.start(1) + len(runs[1]) // 2
        if abs(middle - before) <= size / 4 and len(runs[1]) >= size / 2:
            return first + middle * step
    return None


def _belong_together(picture: Image.Image, one: _Mark, other: _Mark) -> bool:
    """Unlike two ticked radio buttons, a code's marks have many small squares between them."""
    size, distance = (one.width + other.width) / 2, dist(one[:2], other[:2])
    if abs(one.width - other.width) > size / 3 or not 1.3 * size <= distance <= 25 * size:
        return False
    across = (other.x - one.x) / distance, (other.y - one.y) / distance
    shades = [
        picture.getpixel(
            (
                int(one.x + along * across[0] - aside * across[1]) % picture.width,
                int(one.y + along * across[1] + aside * across[0]) % picture.height,
            )
        )
        for aside in (-size * 2 / 7, 0, size * 2 / 7)
        for along in range(int(size * 0.6), int(distance - size * 0.6))
    ]
    changes = sum(first != second for first, second in pairwise(shades))
    return 0.2 <= shades.count(0) / max(len(shades), 1) <= 0.8 and changes >= len(shades) / size
