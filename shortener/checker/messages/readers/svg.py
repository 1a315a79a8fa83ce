"""An SVG picture: its links and text, as of a page, and the QR codes that it draws."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py
from PIL import Image

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers import html
from shortener.checker.messages.readers.pictures import codes_in, in_grey

SIDE = 1500

_NAMESPACE = "http://www.w3.org/2000/svg"
_AT_HAND = re.compile(r"#|data:image/(?:png|jpe?g|gif|webp);base64,")
_LOOKS = {"d", "points", "transform"}


def read(file: File) -> Iterator[Part | File]:
    try:
        root = ElementTree.fromstring(file.text.strip())
    except ElementTree.ParseError:
        # A browser still shows what comes before the mistake.
        yield Part(Kind.HTML, file.text)
        yield file.unread(Kind.DAMAGED)
        return
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    page = ElementTree.tostring(_as_html(root), "unicode", method="html")
    yield from html.read(File(page.encode(), is_decoded=True))
    if "<?xml-stylesheet" in file.text:
        # An XSLT style sheet can turn the picture into any page.
        yield file.unread(Kind.SCRIPT)
    for element in root.iter():
        # The renderer would open a file of ours that the picture names.
        if not _AT_HAND.match(element.get("href", "#")):
            del element.attrib["href"]
    root.set("xmlns", _NAMESPACE)
    drawn = resvg_py.svg_to_bytes(
        ElementTree.tostring(root, "unicode"),
        width=SIDE,
        height=SIDE,
        dpi=96,
        skip_system_fonts=True,
    )
    yield from codes_in(in_grey(Image.open(BytesIO(drawn))), file.label) or [
        file.unread(Kind.NO_CODE)
    ]


def _as_html(element: Element) -> Element:
    """Without the shapes, which are long and many, and hold no links."""
    attributes = {key: value for key, value in element.items() if key not in _LOOKS}
    tag = {"svg": "div", "text": "p", "image": "img"}.get(element.tag, element.tag)
    if tag == "img":
        attributes["src"] = attributes.pop("href", "")
    copy = Element(tag, attributes)
    copy.text, copy.tail = element.text, element.tail
    if tag == "tspan" and {"y", "dy"} & attributes.keys():
        copy.text = f" {element.text or ''}"
    if attributes.get("attributeName", "").endswith("href"):
        # An animation can give a link another address.
        values = ";".join(attributes.get(key, "") for key in ("from", "to", "values"))
        copy.extend(Element("a", href=value) for value in values.split(";"))
    copy.extend(_as_html(child) for child in element if _can_hold_links(child))
    return copy


def _can_hold_links(element: Element) -> bool:
    if element.tag == "metadata" and element.find(".//script") is None:
        return False
    is_shape = element.tag in ("path", "rect", "circle", "ellipse", "line", "polygon", "use")
    has_handler = any(key.startswith("on") for key in element.attrib)
    return bool(
        not is_shape or has_handler or len(element) or (element.tail and element.tail.strip())
    )
