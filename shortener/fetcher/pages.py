"""What an HTML page says about itself: its title, where it leads, or why we cannot tell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from webencodings import Encoding

from shortener.core.decoding import decode
from urlcore import InvalidUrl, PageFacts, Url, parse, visible

from .files import header_parameters
from .frames import read_frames
from .markup import Element, elements_of
from .page_facts import page_facts
from .scripts import read_scripts
from .targets import leaves, refresh_delay, refresh_target, with_escaped_query
from .walls import wall

MAX_TITLE_LENGTH = 300
# Each refresh element makes us parse the base address again, so thousands would be slow.
MAX_REFRESH_ELEMENTS = 100

# The longest waits that we follow, in seconds. The long one is for a notice with nothing to use.
_SHORT_WAIT = 10
_LONG_WAIT = 30
_FIELDS = ("input", "textarea")
_INPUT = re.compile("<input", re.IGNORECASE)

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
    facts: PageFacts | None = None


class _Refresh(NamedTuple):
    target: Url
    delay: float
    via: str


def read_page(
    body: bytes, content_type: str | None, url: Url, whole: bool = True, refresh_header: str = ""
) -> Page:
    """Read a page. Unless `body` is the `whole` of it, we cannot tell that it is near-empty."""
    html, encoding = decode(body, header_parameters(content_type or "").get("charset", ""))
    page = _read_way_on(list(elements_of(html)), encoding, url, whole, refresh_header)
    return replace(page, facts=read_facts(html, url))


def read_facts(html: str, url: Url) -> PageFacts | None:
    if not _INPUT.search(html):
        return None
    shown = [each for each in elements_of(html, with_end_tags=True) if not each.in_noscript]
    return page_facts(shown, url, _first_base(shown, url))


def _read_way_on(
    elements: list[Element], encoding: Encoding, url: Url, whole: bool, refresh_header: str
) -> Page:
    """A page has a target only if its visitors go there.

    Otherwise a phishing page could name a bank that nobody is sent to, and be judged as that bank.
    """
    title = _tidy(next((element.text for element in elements if element.name == "title"), ""))
    # Most visitors run scripts and never see <noscript>, so whatever is outside it wins.
    shown = [element for element in elements if not element.in_noscript]
    text = " ".join(word for each in shown if each.name == "#text" for word in each.text.split())
    size = len(text.encode())
    near_empty = size < _NEAR_EMPTY
    says_moving = size < _MOVING_NOTICE and bool(_MOVING.search(f"{title} {text}"))
    is_notice = near_empty or says_moving

    scripts, frames = read_scripts(shown), read_frames(shown)
    script_target = _resolve(scripts.address, shown, url, encoding)
    stays = script_target is not None and not leaves(url, script_target)
    fields = {each.attributes.get("type", "").lower() for each in shown if each.name in _FIELDS}
    is_bare = is_notice and whole and not (fields or scripts.hidden or frames.may_fill)
    longest_delay = -1 if "password" in fields else _LONG_WAIT if is_bare else _SHORT_WAIT

    refresh = _read_refresh(refresh_header, url, url, "refresh")
    if not (refresh and leaves(url, refresh.target)):
        refresh = _refresh(shown, url, encoding)
    reloads = refresh is not None and not leaves(url, refresh.target)
    script_goes = scripts.leaves and script_target and not stays and scripts.delay <= longest_delay
    is_for_all = refresh is not None
    if refresh is None and (refresh := _refresh(elements, url, encoding)):
        # Visitors with scripts stay, unless a script does the same or there is nothing to stay for.
        is_for_all = bool(script_goes and script_target == refresh.target) or (
            is_bare and scripts.idle and (says_moving or not text)
        )
    if refresh and not leaves(url, refresh.target):
        refresh = None
    if refresh and is_for_all and refresh.delay <= longest_delay:
        agrees = not scripts.may_leave or stays or script_target == refresh.target
        if agrees or (script_target and refresh.delay < scripts.delay):
            return Page(title, refresh.target, refresh.via)
    if script_goes and is_notice and whole:
        return Page(title, script_target, "script")
    if barrier := wall(url, shown, text, [title, _heading(shown)]):
        return Page(title, obstacle=barrier)
    if near_empty and not whole:
        return Page(title, obstacle="unread")

    frame = _resolve(frames.address, shown, url, encoding)
    is_plain = size < _CAPTION and scripts.idle and not (refresh or any(map(_is_control, shown)))
    if frame and leaves(url, frame) and is_plain:
        return Page(title, frame, "frame")
    obstacle = ""
    if (scripts.leaves and not stays) or (is_notice and not scripts.idle):
        obstacle = "script"
    elif refresh:
        obstacle = "refresh"
    elif frames.cover or (near_empty and frames.may_fill):
        obstacle = "frame"
    return Page(title, obstacle=obstacle, asks_for_reload=near_empty and reloads)


def _is_control(element: Element) -> bool:
    """Whether a visitor can use this element, which may lie on top of a frame."""
    return element.name in (*_FIELDS, "a", "area", "button") or "onclick" in element.attributes


def _heading(elements: Sequence[Element]) -> str:
    texts = (after.text for each, after in pairwise(elements) if each.name == "h1")
    return _tidy(next(texts, ""))


def _resolve(
    address: str | None, elements: Sequence[Element], url: Url, encoding: Encoding
) -> Url | None:
    if address is None:
        return None
    address = with_escaped_query(address, encoding)
    try:
        return parse(address, _first_base(elements, url).href)
    except InvalidUrl:
        return None


def _refresh(elements: list[Element], url: Url, encoding: Encoding) -> _Refresh | None:
    """The first valid refresh element, relative to a <base> that precedes it."""
    base = None
    tries = 0
    for element in elements:
        attributes = element.attributes
        if element.name == "base" and base is None and "href" in attributes:
            base = _base(attributes["href"], url)
        elif element.name == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            content = with_escaped_query(attributes.get("content", ""), encoding)
            found = _read_refresh(content, url, base or url, "meta-refresh")
            tries += 1
            if found or tries == MAX_REFRESH_ELEMENTS:
                return found
    return None


def _read_refresh(content: str, url: Url, base: Url, via: str) -> _Refresh | None:
    target = refresh_target(content, url, base)
    return _Refresh(target, refresh_delay(content), via) if target else None


def _first_base(elements: Sequence[Element], url: Url) -> Url:
    bases = (each.attributes.get("href") for each in elements if each.name == "base")
    return _base(next(filter(None, bases), ""), url)


def _base(href: str, url: Url) -> Url:
    with suppress(InvalidUrl):
        base = parse(href, url.href)
        if base.scheme not in ("data", "javascript"):
            return base
    return url


def _tidy(title: str) -> str:
    text = visible(" ".join(title.split())[: MAX_TITLE_LENGTH + 1])
    return text if len(text) <= MAX_TITLE_LENGTH else text[: MAX_TITLE_LENGTH - 1] + "…"
