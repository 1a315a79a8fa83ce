"""HTML, and the files inside it. The worker finds its links, with `html_links.py`."""

import binascii
import re
from collections.abc import Iterator

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

MARKUP = re.compile(
    r"<(?:!doctype|html|body|meta|form|script|iframe|svg|img|area|div|table|p|br)[\s>]|<a[\s/]",
    re.IGNORECASE,
)
_INLINE_PICTURE = re.compile(r"(data:(image/(?!svg)[a-z]{3,4});base64,)([\w+/=\r\n]++)", re.I)
# With any other ending, such as `.hta` or `.js`, it is no page that a browser shows.
_ENDINGS = {"", "html", "htm", "xhtml", "shtml", "txt", "eml", "md"}


def fits(file: File) -> bool:
    if file.format in ("html", "plain"):
        return file.format == "html"
    return not file.is_binary and bool(MARKUP.search(file.text))


def read(file: File) -> Iterator[Part | File]:
    yield Part(Kind.HTML, _INLINE_PICTURE.sub(r"\1", file.text))
    if file.ending not in _ENDINGS and not file.stated_format:
        yield file.unread(Kind.UNKNOWN)
    for inline in _INLINE_PICTURE.finditer(file.text):
        try:
            yield File(binascii.a2b_base64(f"{inline[3]}=="), media_type=inline[2])
        except ValueError:
            yield Part(Kind.DAMAGED, inline[2])
