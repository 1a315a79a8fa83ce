"""Seeing that a picture shows a QR code, even one that cannot be decoded.

A code has a mark in three corners. Any line through the middle of a mark crosses dark, light,
dark, light and dark in the widths 1:1:3:1:1. The decoder keeps quiet about marks that it cannot
make a code of, although a phone's camera may do better.
"""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise
from math import dist
from typing import NamedTuple

from PIL import Image, ImageOps

_RUNS = re.compile(rb"(?<!\0)(?=(\0++)(\xff++)(\0{4,}+)(\xff++)(\0++))")
# Noise and fine patterns have far more runs than we have time for.
_MAX_RUNS = 150_000
_MAX_MARKS = 60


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
        marks = list(_marks(picture))
        if any(_belong_together(picture, *pair) for pair in combinations(marks, 2)):
            return True
    return False


def _marks(picture: Image.Image) -> Iterator[_Mark]:
    (width, height), pixels = picture.size, picture.tobytes()
    found: list[_Mark] = []
    budget = _MAX_RUNS
    for y in range(0, height, 4):
        for runs in _RUNS.finditer(pixels[y * width : (y + 1) * width]):
            budget -= 1
            if budget < 0 or len(found) == _MAX_MARKS:
                return
            if not _has_proportions(runs):
                continue
            size, x = runs.end(5) - runs.start(), (runs.start(3) + runs.end(3)) // 2
            if any(dist(mark[:2], (x, y)) < mark.width for mark in found):
                continue
            middle = _middle_along(pixels, y * width + x, width, size)
            if middle and all(
                _middle_along(pixels, middle, step, size) for step in (width - 1, width + 1)
            ):
                found.append(_Mark(x, middle // width, size))
                yield found[-1]


def _middle_along(pixels: bytes, start: int, step: int, size: int) -> int | None:
    """Follow a line through a pixel, and find the middle of the mark in which that pixel lies."""
    before = min(2 * size, start // step)
    first = start - before * step
    for runs in _RUNS.finditer(pixels[first : start + 2 * size * step : step]):
        is_as_large = size / 2 <= runs.end(5) - runs.start() <= size * 2
        if runs.start(3) <= before < runs.end(3) and is_as_large and _has_proportions(runs):
            return first + (runs.start(3) + runs.end(3)) // 2 * step
    return None


def _has_proportions(runs: re.Match[bytes]) -> bool:
    unit = (runs.end(5) - runs.start()) / 7
    if not 2.3 * unit <= len(runs[3]) <= 3.8 * unit:
        return False
    return all(0.45 * unit <= len(runs[group]) <= 1.6 * unit for group in (1, 2, 4, 5))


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
