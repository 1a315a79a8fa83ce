"""Lists a page's elements and text in one pass.

It follows the HTML standard's tokenizer but builds no tree: tree construction clones unclosed
formatting elements into every later paragraph, so a small hostile page can fill the memory.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.entities import html5

_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
_SPACE = r"\t\n\f\r "
_NAME = rf"[^{_SPACE}/>][^{_SPACE}/>=]*+"
_EQUALS = rf"[{_SPACE}]*+=[{_SPACE}]*+"
_VALUE = rf""" "[^"]*+"? | '[^']*+'? | [^{_SPACE}>]*+ """
_ATTRIBUTE = re.compile(rf"({_NAME}) (?:{_EQUALS} ({_VALUE}))?", _FLAGS | re.VERBOSE)
# Once an alternative has begun to match it cannot fail; at worst it runs to the end of the page.
# So the search never reads the same text twice, and a hostile page cannot make it slow.
_TOKEN = re.compile(
    rf"""
      <!-- (?: -?> | .*? (?: --!?> | \Z ) )
    | < (?P<closes>/?) (?P<name>[a-z][^{_SPACE}/>]*+)
        (?P<attributes> (?: [{_SPACE}/]++ | {_NAME} (?:{_EQUALS} (?:{_VALUE}))? )*+ )
        (?P<complete>>?)
    | <[!?/] [^>]*+
    """,
    _FLAGS | re.VERBOSE,
)
_SCRIPT_MARK = re.compile(rf"<!(?=--)|-->|</?script(?=[{_SPACE}/>])", _FLAGS)
_TEXT_ENDS = {
    name: re.compile(rf"</{name}[{_SPACE}/>]", _FLAGS)
    for name in ("title", "textarea", "style", "xmp", "iframe", "noembed", "noframes")
}
_ENDS_FOREIGN_CONTENT = re.compile(
    "b|big|blockquote|body|br|center|code|dd|div|dl|dt|em|embed|h[1-6]|head|hr|i|img|li|listing"
    "|menu|meta|nobr|ol|p|pre|ruby|s|small|span|strong|strike|sub|sup|table|tt|u|ul|var"
)
_REFERENCE = re.compile(r"&#x([0-9a-f]+);?|&#0*([0-9]+);?|&([0-9a-z]+[;=]?)", _FLAGS)


@dataclass(frozen=True, slots=True)
class Element:
    name: str  # "#text" for running text. Inside SVG or MathML, names begin with "svg:".
    attributes: dict[str, str]
    text: str  # Only for running text and for elements that can hold nothing else, like <title>.
    in_noscript: bool


def elements_of(source: str, *, with_end_tags: bool = False) -> Iterator[Element]:
    """Yield the start tags and the text in order, except for those in templates.

    `with_end_tags` adds elements named like "/a", and the blanks between two tags.
    """
    depth = dict.fromkeys(("template", "noscript", "svg", "math"), 0)
    position = 0
    while True:
        token = _TOKEN.search(source, position)
        text = source[position : token.start() if token else None]
        is_wanted = text if with_end_tags else text.strip()
        if is_wanted and not (depth["template"] or depth["svg"] or depth["math"]):
            yield Element("#text", {}, _unescape(text, in_attribute=False), depth["noscript"] > 0)
        if token is None:
            return
        position = token.end()
        if not token["complete"]:
            continue
        name = token["name"].lower()
        if name in depth:
            if token["closes"]:
                depth[name] = max(0, depth[name] - 1)
            elif name in ("template", "noscript") or not token["attributes"].endswith("/"):
                depth[name] += 1
        if token["closes"]:
            if with_end_tags and not depth["template"]:
                yield Element(f"/{name}", {}, "", depth["noscript"] > 0)
            continue
        if (depth["svg"] or depth["math"]) and not _ENDS_FOREIGN_CONTENT.fullmatch(name):
            name = f"svg:{name}"
        else:
            depth.update(svg=0, math=0)
        position = _end_of_text(source, name, position)
        if not depth["template"]:
            text = source[token.end() : position]
            if name == "title":
                text = _unescape(text, in_attribute=False)
            yield Element(name, _attributes(token["attributes"]), text, depth["noscript"] > 0)


def _end_of_text(source: str, name: str, start: int) -> int:
    """Where markup resumes after the start tag of an element that may hold only text."""
    if name == "script":
        return _end_of_script(source, start)
    if name in _TEXT_ENDS:
        end = _TEXT_ENDS[name].search(source, start)
        return end.start() if end else len(source)
    return len(source) if name == "plaintext" else start


def _end_of_script(source: str, start: int) -> int:
    """Find where a script ends. After `<!--` and `<script>`, browsers skip one `</script>`."""
    commented = nested = False
    for mark in _SCRIPT_MARK.finditer(source, start):
        match mark[0].lower():
            case "<!":
                commented = True
            case "-->":
                commented = nested = False
            case "<script":
                nested = commented
            case _ if nested:
                nested = False
            case _:
                return mark.start()
    return len(source)


def _attributes(source: str) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for name, value in _ATTRIBUTE.findall(source):
        unquoted = value[1:-1] if value.startswith(("'", '"')) else value
        attributes.setdefault(name.lower(), _unescape(unquoted, in_attribute=True))
    return attributes


def _unescape(text: str, *, in_attribute: bool) -> str:
    def character(reference: re.Match[str]) -> str:
        hex_digits, digits, name = reference.groups()
        if hex_digits or digits:
            # Read at most eight digits: that is beyond Unicode already, and int() raises an
            # error for a number with thousands of digits.
            code = int(digits[:8]) if digits else int(hex_digits.lstrip("0")[:8] or "0", 16)
            # html.unescape drops control characters and noncharacters, but browsers keep them.
            return html.unescape(f"&#{code};") or chr(code)
        # In an attribute, browsers leave the "&copy" of "?a=1&copy=2" as it is.
        if name and in_attribute and name not in html5:
            return reference[0]
        return html.unescape(reference[0])

    return _REFERENCE.sub(character, text).replace("\0", "\ufffd")
