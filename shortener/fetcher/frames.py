"""Whether a page is only a frame around another page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .markup import Element

# A page with more frames than this is no mere frame, and each one means a pass over the styles.
MAX_FRAMES = 10

_DECLARATION = re.compile(r"(?:^|;)\s*+([\w-]++)\s*+:\s*+([^;!\s]*+)")
_FULL = re.compile(r"(?:9[5-9]|100)(?:%|[dsl]?v[wh])")
_PIXELS = re.compile("[0-9]+(?:px)?")
_NOTHING = ("0", "0px", "1", "1px")

# The elements that show another page, and the attribute that holds its address.
_SOURCES = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}

_Rule = tuple[set[str], dict[str, str]]  # The names in its selector, and its declarations.


@dataclass(frozen=True, slots=True)
class Frames:
    address: str | None = None  # That of the only frame, if it fills the page.
    may_fill: bool = False  # Frames may be all that a visitor sees, if there is little else.
    cover: bool = False  # Frames are all that a visitor sees, whatever else is there.


def read_frames(elements: Sequence[Element]) -> Frames:
    frameset = next((element for element in elements if element.name == "frameset"), None)
    if frameset:
        return _frameset(frameset, [element for element in elements if element.name == "frame"])
    frames = [each for each in elements if each.name != "frame" and _has_content(each)]
    if len(frames) > MAX_FRAMES:
        return Frames(may_fill=True)
    sheet = "".join(element.text for element in elements if element.name == "style").lower()
    rules = _rules(sheet) if frames else []
    styled = [(frame, _style(frame, rules)) for frame in frames]
    shown = [(frame, style) for frame, style in styled if not _is_hidden(frame, style)]
    full = [(frame, style) for frame, style in shown if _is_full(style)]
    only = full[0][0] if len(full) == len(shown) == 1 else None
    # <object> and <embed> may hold a plug-in's file or give way to a fallback, so they are no hops.
    source = only.attributes if only and only.name == "iframe" else {}
    return Frames(
        address=None if "srcdoc" in source else source.get("src"),
        may_fill=any(not _PIXELS.fullmatch(style.get("width", "")) for _, style in shown),
        cover=any(style.get("position") == "fixed" for _, style in full),
    )


def _frameset(frameset: Element, frames: list[Element]) -> Frames:
    # Domain forwarders add a second frame that gets no room, as in rows="100%,*".
    for direction in "rows", "cols":
        sizes = frameset.attributes.get(direction, "").replace(" ", "").split(",")
        if len(sizes) == len(frames) > 1:
            no_room = (*_NOTHING, "0%", "*") if "100%" in sizes else (*_NOTHING, "0%")
            frames = [each for each, size in zip(frames, sizes, strict=True) if size not in no_room]
    addresses = [frame.attributes.get("src") for frame in frames if _has_content(frame)]
    return Frames(addresses[0] if len(addresses) == 1 else None, bool(addresses), bool(addresses))


def _has_content(frame: Element) -> bool:
    if frame.name not in _SOURCES:
        return False
    address = frame.attributes.get(_SOURCES[frame.name], "").strip().lower()
    return address not in ("", "about:blank") or "srcdoc" in frame.attributes


def _rules(sheet: str) -> list[_Rule]:
    parts = (rule.rpartition("{") for rule in sheet.split("}") if ":" in rule)
    return [
        (set(re.findall(r"[#.]?[\w-]+", selector)), dict(_DECLARATION.findall(declarations)))
        for selector, _, declarations in parts
        if selector
    ]


def _style(frame: Element, rules: list[_Rule]) -> dict[str, str]:
    """An approximation of the cascade: attributes, then rules that name the frame, then `style`."""
    attributes = {name: value.strip().lower() for name, value in frame.attributes.items()}
    names = {frame.name, f"#{attributes.get('id', '')}"}
    names.update(f".{name}" for name in attributes.get("class", "").split())
    style = {name: value for name, value in attributes.items() if name in ("width", "height")}
    for selected, declarations in rules:
        if not names.isdisjoint(selected):
            style.update(declarations)
    style.update(_DECLARATION.findall(attributes.get("style", "")))
    return style


def _is_hidden(frame: Element, style: dict[str, str]) -> bool:
    return (
        "hidden" in frame.attributes
        or style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or style.get("width") in _NOTHING
        or style.get("height") in _NOTHING
    )


def _is_full(style: dict[str, str]) -> bool:
    return all(_FULL.fullmatch(style.get(side, "")) for side in ("width", "height"))
