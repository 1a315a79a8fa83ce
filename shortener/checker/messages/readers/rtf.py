"""Rich text, as Outlook and Word write it. It may be a wrapping around HTML (MS-OXRTFEX)."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<brace>[{}])"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}])++)|\\(?P<symbol>.)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_HYPERLINK = re.compile(r'\s*+HYPERLINK\s++(?:\\[hn]\s++)*+(?:"([^"]++)"|([^\s\\]\S*+))', re.I)
# Groups that no reader sees. So are those that begin with `\*`, unless we know them.
_HIDDEN = {"fonttbl", "colortbl", "stylesheet", "info", "nonshppict", "sn"}
_SHOWN = {"shppict", "shpinst", "hl", "template"}
# Groups whose text we collect apart from the body.
_COLLECTED = {"fldinst", "pict", "objdata"}
_CHARACTERS = {
    **dict.fromkeys(["par", "line", "row", "sect", "page", "\n", "\r"], "\n"),
    **dict.fromkeys(["tab", "cell", "~", "emspace", "enspace", "bullet", "emdash", "endash"], " "),
    **dict.fromkeys(["sv", "hlsrc", "hlfr", "footnote", "template", "shptxt"], " "),
    **dict.fromkeys(["ldblquote", "rdblquote"], '"'),
    "_": "-",
}
_CHARSETS = {
    932: "shift_jis",
    936: "gbk",
    949: "euc-kr",
    950: "big5",
    10000: "macintosh",
    20866: "koi8-r",
    21866: "koi8-u",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65001: "utf-8",
    **dict.fromkeys([50220, 50221, 50222], "iso-2022-jp"),
    **{page: f"windows-{page}" for page in (874, *range(1250, 1259))},
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}
_FONT_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_FONT_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}


def charset_of(code_page: int) -> str:
    """The name of a Windows code page, or nothing if we do not know it."""
    return _CHARSETS.get(code_page, "")


@dataclass
class _Group:
    """What holds inside a pair of braces. An inner group starts as a copy."""

    destination: str = ""
    collected: list[str] = field(default_factory=list)
    is_hidden: bool = False
    # Whether it only repeats the wrapped HTML, for programs that show rich text.
    is_repetition: bool = False
    font: int = 0
    # How many characters after each `\u` stand in for it in old programs.
    stand_ins: int = 1


def read(file: File) -> Iterator[Part | File]:
    document = _Document(file.data)
    yield from document.embedded_files()
    # Characters beyond the first 65,536 are written as two halves.
    body = "".join(document.body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    yield File(body.encode(), is_decoded=True, stated_format="html")
    # Some programs forget to escape braces. That is harmless unless it hides the rest.
    last = document.groups[-1]
    is_cut = len(document.groups) > 1 and not file.data.rstrip(b"\0\r\n ").endswith(b"}")
    if is_cut or last.is_hidden or last.destination in _COLLECTED:
        yield file.unread(Kind.DAMAGED)


class _Document:
    """Turns rich text into HTML, in which each link keeps its text."""

    def __init__(self, data: bytes) -> None:
        self.body: list[str] = []
        self.groups = [_Group()]
        self._data = data
        self._wraps_html = b"\\fromhtml" in data[:200]
        self._code_page = 1252
        self._font_code_pages: dict[int, int] = {}
        self._to_skip = 0

    def embedded_files(self) -> Iterator[File]:
        """Reads all of the document. The body is whole once this has ended."""
        position, is_optional = 0, False
        while token := _TOKEN.search(self._data, position):
            position, group = token.end(), self.groups[-1]
            word = (token["word"] or token["symbol"] or b"").decode("latin-1")
            if token["brace"] == b"{":
                self.groups.append(replace(group))
            elif token["brace"] and len(self.groups) > 1:
                yield from self._close(self.groups.pop())
            elif token["text"]:
                self._text(token["text"])
            elif word == "bin":
                position += max(0, int(token["number"] or 0))
                group.collected.append(self._data[token.end() : position].hex())
            elif word:
                self._control(word, int(token["number"] or 1), is_optional)
            is_optional = word == "*"

    def _control(self, word: str, number: int, is_optional: bool) -> None:
        group = self.groups[-1]
        if word in _COLLECTED or word in ("field", "htmltag"):
            group.destination, group.collected = word, []
        elif word in _HIDDEN or (is_optional and word not in _SHOWN):
            group.is_hidden = True
        elif word == "htmlrtf":
            group.is_repetition = bool(number) and self._wraps_html
        elif word == "ansicpg":
            self._code_page = number
        elif word == "f":
            group.font = number
        elif word == "fcharset" and number in _FONT_CODE_PAGES:
            self._font_code_pages[group.font] = _FONT_CODE_PAGES[number]
        elif word == "uc":
            group.stand_ins = max(0, number)
        elif word == "u":
            self._write(chr(number % 0x10000))
            self._to_skip = group.stand_ins
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])

    def _text(self, written: bytes) -> None:
        data = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2] or b"", written)
        data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
        code_page = self._font_code_pages.get(self.groups[-1].font, self._code_page)
        is_ascii = data.isascii()
        self._write(data.decode() if is_ascii else File(data, charset=charset_of(code_page)).text)

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.is_hidden:
            return
        if group.destination in _COLLECTED:
            group.collected.append(text)
        elif not self._wraps_html:
            self.body.append(html.escape(text).replace("\n", "<br>"))
        elif group.destination == "htmltag" or not group.is_repetition:
            self.body.append(text)

    def _close(self, group: _Group) -> Iterator[File]:
        self._to_skip = 0
        if group.collected is self.groups[-1].collected or group.is_hidden:
            return
        text = "".join(group.collected)
        if group.destination in ("pict", "objdata"):
            digits = re.sub(r"[^0-9a-fA-F]", "", text)
            media_type = "image/*" if group.destination == "pict" else "application/x-oleobject"
            yield File(bytes.fromhex(digits[: len(digits) // 2 * 2]), media_type=media_type)
        elif group.is_repetition:
            return
        elif group.destination == "fldinst" and (link := _HYPERLINK.match(text)):
            self.body.append(f'<a href="{html.escape(link[1] or link[2])}">')
        elif group.destination == "fldinst" and "INCLUDEPICTURE" not in text:
            self.body.append(f" {html.escape(text)} ")
        elif group.destination == "field":
            self.body.append("</a>")
