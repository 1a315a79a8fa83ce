"""What an HTML page says about itself: its title, where it leads, or why we cannot tell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from w3lib.encoding import html_to_unicode

from urlcore import InvalidUrl, Url, parse, visible

from .frames import read_frames
from .markup import Element, elements_of
from .scripts import read_scripts
from .targets import leaves, refresh_target
from .walls import wall

MAX_TITLE_LENGTH = 300
# Each refresh element makes us parse the base address again, so thousands would be slow.
MAX_REFRESH_ELEMENTS = 100

# Amounts of text are in UTF-8 bytes, which is fairer than letters to a script such as Chinese.
_CAPTION = 80
_NEAR_EMPTY = 200
_MOVING_NOTICE = 600
_MOVING = re.compile(
    "redirect|(?:has|have|['’]ve) moved|being forwarded|weitergeleitet|weiterleitung|umgezogen",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Page:
    title: str = ""
    target: Url | None = None
    via: str = ""
    obstacle: str = ""
    asks_for_reload: bool = False  # It has next to nothing on it but a refresh to itself.


def read_page(body: bytes, content_type: str | None, url: Url, whole: bool = True) -> Page:
    """Read a page. Unless `body` is the `whole` of it, we cannot tell that it is near-empty."""
    try:
        _encoding, html = html_to_unicode(content_type, body)
    except BaseException:
        # The decoder's Rust code panics if a page ends in "<meta", and a panic is no Exception.
        return Page(obstacle="unread")
    elements = list(elements_of(html))
    title = _tidy(next((element.text for element in elements if element.name == "title"), ""))
    # Most visitors run scripts and never see <noscript>, so whatever is outside it wins.
    shown = [element for element in elements if not element.in_noscript]
    text = " ".join(word for each in shown if each.name == "#text" for word in each.text.split())
    size = len(text.encode())
    near_empty = size < _NEAR_EMPTY
    is_notice = near_empty or (size < _MOVING_NOTICE and bool(_MOVING.search(f"{title} {text}")))

    scripts = read_scripts(shown)
    script_target = _resolve(scripts.address, shown, url)
    stays = script_target is not None and not leaves(url, script_target)
    shown_refresh = _refresh(shown, url)
    refresh = shown_refresh or _refresh(elements, url)
    refresh_leaves = refresh is not None and leaves(url, refresh)
    refresh_wins = refresh == script_target or (refresh_leaves and shown_refresh and scripts.waits)
    if script_target and is_notice and whole and not (stays or refresh_wins):
        return Page(title, script_target, "script")
    if refresh_leaves:
        return Page(title, refresh, "meta-refresh")
    if barrier := wall(url, shown, text, [title, _heading(shown)]):
        return Page(title, obstacle=barrier)
    if near_empty and not whole:
        return Page(title, obstacle="unread")

    frames = read_frames(shown)
    frame = _resolve(frames.address, shown, url)
    if frame and leaves(url, frame) and size < _CAPTION and not scripts.leaves:
        return Page(title, frame, "frame")
    obstacle = ""
    if (
        (scripts.leaves and not stays)
        or (is_notice and scripts.may_leave)
        or (near_empty and not scripts.idle)
    ):
        obstacle = "script"
    elif frames.cover or (near_empty and frames.may_fill):
        obstacle = "frame"
    return Page(title, obstacle=obstacle, asks_for_reload=near_empty and bool(shown_refresh))


def _heading(elements: Sequence[Element]) -> str:
    texts = (after.text for each, after in pairwise(elements) if each.name == "h1")
    return _tidy(next(texts, ""))


def _resolve(address: str | None, elements: Sequence[Element], url: Url) -> Url | None:
    if address is None:
        return None
    bases = (each.attributes.get("href") for each in elements if each.name == "base")
    try:
        return parse(address, _base(next(filter(None, bases), ""), url).href)
    except InvalidUrl:
        return None


def _refresh(elements: list[Element], url: Url) -> Url | None:
    """The target of the first valid refresh element, relative to a <base> that precedes it."""
    base = None
    tries = 0
    for element in elements:
        attributes = element.attributes
        if element.name == "base" and base is None and "href" in attributes:
            base = _base(attributes["href"], url)
        elif element.name == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            target = refresh_target(attributes.get("content", ""), url, base or url)
            tries += 1
            if target or tries == MAX_REFRESH_ELEMENTS:
                return target
    return None


def _base(href: str, url: Url) -> Url:
    with suppress(InvalidUrl):
        base = parse(href, url.href)
        if base.scheme not in ("data", "javascript"):
            return base
    return url


def _tidy(title: str) -> str:
    text = visible(" ".join(title.split())[: MAX_TITLE_LENGTH + 1])
    return text if len(text) <= MAX_TITLE_LENGTH else text[: MAX_TITLE_LENGTH - 1] + "…"
