"""HTML, and the files inside it. The worker finds its links, with `html_links.py`."""

import binascii
import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import unquote, unquote_to_bytes

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

MARKUP = re.compile(
    r"<(?:!doctype|html|body|meta|form|script|iframe|svg|img|area|div|table|p|br)[\s>]|<a[\s/]",
    re.IGNORECASE,
)
_INLINE_PICTURE = re.compile(
    r"(data:image/[\w+.-]++(?:;(?!base64)[\w=-]++)*+;base64,)(?:[\w+/=%\r\n]|&#1[03];)++", re.I
)
# A browser shows a picture whatever type its address claims, and skips blanks in it.
_DATA_ADDRESS = re.compile(
    r"""(?:(?<=src=["'])|(?=data:image/))data:([\w/+.-]*+)(?:;(?!base64)[\w=-]++)*+"""
    r"""(?:;base64,((?:[\w+/=%\s]|&#1[03];)++(?=["')])|(?:[\w+/=%\r\n]|&#1[03];)++)"""
    r"""|,(%[^\s"'<>]++))""",
    re.IGNORECASE,
)
_SVG_ADDRESS = re.compile(
    r"data:image/svg\+xml(?:;(?!base64)[\w=-]++)*+,((?:(?!data:).)*?(?:/|%2f)svg(?:>|%3e))",
    re.IGNORECASE | re.DOTALL,
)
_SVG_ELEMENT = re.compile(r"<svg[\s>](?:(?!<svg[\s>]).)*?</svg>", re.IGNORECASE | re.DOTALL)
# It takes more characters than this to draw a QR code, so we need not draw every icon.
_SHORTEST_DRAWING = 700
# With any other ending, such as `.hta` or `.js`, it is no page that a browser shows.
_ENDINGS = {"", "html", "htm", "xhtml", "shtml", "txt", "eml", "md"}


def fits(file: File) -> bool:
    if file.format in ("html", "plain"):
        return file.format == "html"
    return not file.is_binary and bool(MARKUP.search(file.text))


def read(file: File) -> Iterator[Part | File]:
    yield Part(Kind.HTML, _INLINE_PICTURE.sub(r"\1", file.text))
    if file.is_garbled or (file.ending not in _ENDINGS and not file.stated_format):
        yield file.unread(Kind.UNKNOWN)
    for media_type, encoded, escaped in dict.fromkeys(_DATA_ADDRESS.findall(file.text)):
        try:
            data = binascii.a2b_base64(f"{unquote(unescape(encoded))}==")
        except ValueError:
            yield Part(Kind.DAMAGED, media_type)
        else:
            if encoded or "svg" not in media_type:
                yield File(data or unquote_to_bytes(escaped), media_type=media_type)
    addresses = (unquote(unescape(each)) for each in _SVG_ADDRESS.findall(file.text))
    for drawing in dict.fromkeys([*addresses, *map(_as_xml, _SVG_ELEMENT.findall(file.text))]):
        if len(drawing) >= _SHORTEST_DRAWING:
            yield File(
                drawing.encode(errors="replace"), media_type="image/svg+xml", is_decoded=True
            )


def _as_xml(drawing: str) -> str:
    """HTML needs no namespaces or quotation marks, and knows more entities than XML."""
    quoted = re.sub(r"""("[^"<]*+"|'[^'<]*+')|(?<==)([\w#.%-]++)(?=[\s>])""", _in_quotes, drawing)
    return re.sub(r"&(?![lg]t;|amp;|#)", "&amp;", f"<svg{quoted[4:-6]}</svg>".replace("xlink:", ""))


def _in_quotes(value: re.Match[str]) -> str:
    return value[1] or f'"{value[2]}"'
