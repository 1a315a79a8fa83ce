"""QR codes that are drawn with table cells or block characters, to get past picture filters."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from math import isqrt

from shortener.checker.messages.parts import MAX_CHARACTERS, Kind, Part

# The smallest QR code has this many squares on each side.
SMALLEST = 21
# A row of cells longer than this is no code, and neither are more rows.
LARGEST = 600
BLACK, WHITE = 0, 255

# Which quarters of a character are dark: the upper two, then the lower two.
_QUARTERS = {
    **dict.fromkeys("█▉▊▓■⬛◼", "1111"),
    **{"▀": "1100", "▄": "0011", "▌": "1010", "▐": "0101", "▘": "1000", "▝": "0100", "▖": "0010"},
    **{"▗": "0001", "▚": "1001", "▞": "0110", "▛": "1110", "▜": "1101", "▙": "1011", "▟": "0111"},
}
_BLOCK = re.compile(f"[{''.join(_QUARTERS)}]")
_CELL = re.compile(r"<(?:t[dh]|div|span|i|b)[\s>]", re.IGNORECASE)
_CLASS_RULE = re.compile(r"\.([\w-]++)\s*+\{([^{}]*+)\}")
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*(\w+\([^()]*\)|#?\w+)", re.IGNORECASE)
_INK = re.compile(r"(?<![\w-])color\s*:\s*(\w+\([^()]*\)|#?\w+)", re.IGNORECASE)

# Rows of shades of grey.
Grid = list[bytearray]


def has_blocks(text: str) -> bool:
    return _BLOCK.subn("", text, count=100)[1] == 100


def codes_drawn_in(part: Part, name: str) -> Iterator[Part]:
    text, grids = part.content, []
    if part.kind not in (Kind.TEXT, Kind.HTML) or len(text) > MAX_CHARACTERS:
        return
    if part.kind == Kind.HTML:
        # Block characters can also be written as entities.
        has_cells = len(_CELL.findall(text)) >= SMALLEST**2 // 2
        if not (has_cells or has_blocks(text) or text.count("&") >= 100):
            return
        page = _Page(text)
        text, grids = "".join(page.text), page.grids
    for grid in [*grids, *_block_grids(text)]:
        from shortener.checker.messages.readers.pictures import codes_in_grid

        yield from codes_in_grid(grid, name)


def _block_grids(text: str) -> Iterator[Grid]:
    if not has_blocks(text):
        return
    grid: Grid = []
    for line in [*filter(str.strip, text.replace("\ufe0f", "").splitlines()), ""]:
        if len(line) <= LARGEST and len(grid) <= LARGEST and _BLOCK.search(line):
            quarters = [_QUARTERS.get(character, "0000") for character in line]
            for half in (slice(0, 2), slice(2, 4)):
                bits = "".join(each[half] for each in quarters)
                grid.append(bytearray(BLACK if bit == "1" else WHITE for bit in bits))
            continue
        # A list with square bullets has only one block in each line.
        if len(grid) >= SMALLEST and sum(row.count(BLACK) for row in grid) >= 6 * len(grid):
            yield grid
        grid = []


class _Page(HTMLParser):
    """Collects a page's text, and each long run of empty cells with no text between them."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.text: list[str] = []
        self.grids: list[Grid] = []
        self._rules = dict(_CLASS_RULE.findall(source))
        self._rows: Grid = [bytearray()]
        # The shades of the element that was opened last, until something else follows it.
        self._cell = b""
        self._ground = WHITE
        self._is_ink_light = False
        self.feed(source)
        self.close()
        self._end_cell()
        self._end_grid()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        rules = [self._rules.get(name, "") for name in given.get("class", "").split()]
        style = ";".join([*rules, given.get("style", "")])
        shade = _shade([given.get("bgcolor", ""), *_BACKGROUND.findall(style)])
        self._is_ink_light = (_shade([given.get("color", ""), *_INK.findall(style)]) or 0) > 200
        if tag in ("td", "th", "tr"):
            # The end tags of cells may be left out.
            self._end_cell()
        if tag in ("tr", "br", "p", "div", "table"):
            self.text.append("\n")
        if tag in ("tr", "br"):
            self._end_row()
        if tag == "table":
            self._ground = WHITE if shade is None else shade
        if _CELL.match(f"<{tag}>") and (shade is not None or not self._cell):
            span = re.fullmatch(r"[0-9]{1,2}", given.get("colspan", ""))
            self._cell = bytes([self._ground if shade is None else shade])
            self._cell *= int(span[0]) if span else 1

    def handle_endtag(self, tag: str) -> None:
        closes_row = tag == "div" and not self._cell and len(self._rows[-1]) >= SMALLEST
        self._is_ink_light = False
        self._end_cell()
        if closes_row:
            self._end_row()
        if tag == "table" and len(self._rows) >= SMALLEST:
            self._end_grid()

    def handle_data(self, data: str) -> None:
        self.text.append(_BLOCK.sub(" ", data) if self._is_ink_light else data)
        if any(character.isalnum() for character in data):
            self._cell = b""
            self._end_grid()

    def _end_cell(self) -> None:
        self._rows[-1] += self._cell
        self._cell = b""

    def _end_row(self) -> None:
        self._rows.append(bytearray())

    def _end_grid(self) -> None:
        rows = [row for row in self._rows if len(row) >= SMALLEST // 2]
        self._rows = [bytearray()]
        if len(rows) == 1:
            # A style sheet breaks these cells into rows.
            side = isqrt(len(rows[0]))
            rows = [rows[0][start : start + side] for start in range(0, side * side, side)]
        if SMALLEST <= len(rows) <= LARGEST and len(set(b"".join(rows))) > 1:
            self.grids.append([row[:LARGEST] for row in rows])


def _shade(colours: list[str]) -> int | None:
    """The last colour that we understand counts."""
    from PIL import ImageColor

    for colour in filter(None, reversed(colours)):
        if colour.lower() == "transparent":
            return WHITE
        # Pillow wants no fraction for the opacity, and old pages leave out the `#`.
        opaque = re.sub(r"rgba\((.*),[^,]*\)", r"rgb(\1)", colour)
        for spelling in (opaque, f"#{colour}"):
            try:
                return sum(ImageColor.getrgb(spelling)[:3]) // 3 % 256
            except ValueError:
                continue
    return None
