"""What an HTML page says about itself: its title, and where it sends the browser."""

from contextlib import suppress
from dataclasses import dataclass

import webencodings

from urlcore import InvalidUrl, Url, parse, visible

from .markup import Element, metadata_elements
from .targets import refresh_target

MAX_TITLE_LENGTH = 300
# Each refresh element makes us parse the base address again, so thousands would be slow.
MAX_REFRESH_ELEMENTS = 100


@dataclass(frozen=True, slots=True)
class Page:
    title: str = ""
    refresh: Url | None = None


def read_page(body: bytes, charset: str | None, url: Url) -> Page:
    html, _encoding = webencodings.decode(body, webencodings.lookup(charset or "") or "utf-8")
    elements = list(metadata_elements(html))
    title = next((element.text for element in elements if element.name == "title"), "")
    # Most visitors run scripts and never see <noscript>, so a refresh outside it wins.
    scripted = [element for element in elements if not element.in_noscript]
    return Page(_tidy(title), _refresh(scripted, url) or _refresh(elements, url))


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
