"""A PDF: its links, text and attachments, and the QR codes on its pages."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from itertools import groupby
from math import sqrt
from operator import attrgetter, itemgetter

import pypdfium2
from pypdfium2 import raw

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import MAX_PAGES, MAX_SEARCHED_PAGES, Kind, Part
from shortener.checker.messages.readers.mail_facts import attached
from shortener.checker.messages.readers.pictures import codes_in
from shortener.checker.messages.readers.pieces import in_pieces
from shortener.core.decoding import decode

# At 200 dots per inch, a code of one centimetre can be read. A larger page gets fewer dots.
SCALE = 200 / 72
MAX_PAGE_PIXELS = 8_000_000

_STREAM = re.compile(rb">>stream\r\n.*?\r\nendstream", re.DOTALL)
_STRING = rb"\((?:\\.|[^\\)])*+\)|<[0-9A-Fa-f]*+>"
_NUMBERED_STRING = re.compile(rb"(\d++) 0 obj\r\n(%s)" % _STRING, re.DOTALL)
# A name with its value, if that is a string or a reference. Other strings are skipped whole.
_ENTRY = re.compile(rb"/(\w++)(?:(%s)| (\d++) 0 R)?|%s" % (_STRING, _STRING), re.DOTALL)
_RUNS_SOMETHING = {"JS", "Launch", "XFA", "RichMedia"}
# PDFium's mark for a hyphen at the end of a line, in place of the line break.
_HYPHENS = str.maketrans("\x02\ufffe", "--")


def read(file: File) -> Iterator[Part | File]:
    try:
        document = pypdfium2.PdfDocument(file.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise
        yield file.unread(Kind.ENCRYPTED)
        return
    with closing(document):
        # Drawing takes longest, so it comes last: what was found before a timeout still counts.
        yield from _links_and_text(document)
        yield from _entries(document, file)
        yield from _codes(document, file)
        if len(document) > MAX_SEARCHED_PAGES:
            yield file.unread(Kind.TOO_MANY_PAGES)


def _pages(document: pypdfium2.PdfDocument, limit: int) -> Iterator[pypdfium2.PdfPage]:
    for number in range(min(len(document), limit)):
        with closing(document[number]) as page:
            yield page


def _attachments(document: pypdfium2.PdfDocument) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the document's own files, and of those pinned to a page."""
    for each in map(document.get_attachment, range(document.count_attachments())):
        yield each.get_name(), bytes(each.get_data())
    for page in _pages(document, MAX_PAGES):
        for number in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, number)
            if pinned := raw.FPDFAnnot_GetFileAttachment(annotation):
                each = pypdfium2.PdfAttachment(pinned, document)
                yield each.get_name(), bytes(each.get_data())
            raw.FPDFPage_CloseAnnot(annotation)


def _links_and_text(document: pypdfium2.PdfDocument) -> Iterator[Part]:
    texts = []
    for page in _pages(document, MAX_PAGES):
        text = page.get_textpage()
        repeated: list[range] = []
        # A link that runs over two lines is two annotations, in any order.
        for address, links in groupby(_link_areas(document, page), key=itemgetter(0)):
            areas = sorted({area for _address, area in links}, key=lambda each: (-each[0], each[1]))
            spans = [span for area in areas if (span := _span_along(text, *area))]
            shown = "".join(_text_in(text, span) for span in spans)
            yield Part(Kind.LINK, address, {"text": shown})
            if "." in shown and "".join(shown.split()).strip(".,;:()<>") in address:
                repeated += spans
        # A link's text often repeats its address, which we could only misread where a line breaks.
        start = 0
        for span in sorted(repeated, key=attrgetter("start")):
            texts.append(_text_in(text, range(start, span.start)))
            start = max(start, span.stop)
        texts.append(_text_in(text, range(start, text.count_chars())))
    yield from in_pieces(texts)


def _link_areas(
    document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage
) -> Iterator[tuple[str, tuple[float, ...]]]:
    position, link, area = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if size := raw.FPDFAction_GetURIPath(document, action, None, 0):
            address = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(document, action, address, size)
            raw.FPDFLink_GetAnnotRect(link, area)
            yield _decoded(address.raw), ((area.top + area.bottom) / 2, area.left, area.right)


def _span_along(text: pypdfium2.PdfTextPage, height: float, left: float, right: float) -> range:
    """Asking for all text in a link's area would also give letters of the lines around it."""
    first, last = (text.get_index(x, height, 6, 6) for x in (left + 3, right - 3))
    if first is None or last is None or not 0 <= last - first < 1000:
        return range(0)
    # An area can miss a narrow letter at its end, and what is left would name another site.
    first -= chr(raw.FPDFText_GetUnicode(text, first - 1)).isalnum()
    last += chr(raw.FPDFText_GetUnicode(text, last + 1)).isalnum()
    return range(first, last + 1)


def _text_in(text: pypdfium2.PdfTextPage, span: range) -> str:
    return str(text.get_text_range(span.start, len(span))).translate(_HYPHENS) if span else ""


def _entries(document: pypdfium2.PdfDocument, file: File) -> Iterator[Part | File]:
    """Buttons, bookmarks and the opening of the file can all have actions.

    PDFium has no calls for most of those. But it saves a copy in one plain spelling, with nothing
    encrypted and no object packed into a stream, so we can search that.
    """
    copy = BytesIO()
    document.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
    source = _STREAM.sub(b">>", copy.getbuffer())
    numbered = dict(_NUMBERED_STRING.findall(source))
    values: dict[str, list[str]] = defaultdict(list)
    for name, string, number in _ENTRY.findall(source):
        string = string or numbered.get(number, b"")
        values[name.decode()].append(_unquoted(string) if string else "")
    # `F` names the file or the address that a form is sent to, or that an action opens.
    remote = [each for each in values["F"] + values["UF"] if re.match(r"\w\w+://|\\\\|//", each)]
    for address in filter(None, dict.fromkeys(values["URI"] + values["Base"] + remote)):
        yield Part(Kind.LINK, address)
    # These are comments and the values of a form's fields. A signature is binary.
    yield from in_pieces(each for each in values["Contents"] + values["V"] if "\0" not in each)
    if _RUNS_SOMETHING & values.keys():
        yield file.unread(Kind.SCRIPT)
    unread = len(values["EF"])
    for file_name, data in _attachments(document) if unread else ():
        unread -= 1
        yield from attached(File(data, file_name, "application/octet-stream"))
    if unread > 0:
        # A film or a sound is a file that is neither attached nor pinned.
        yield Part(Kind.UNKNOWN, ", ".join(filter(None, values["UF"] or values["F"])) or file.label)


def _unquoted(string: bytes) -> str:
    if string.startswith(b"<"):
        return _decoded(bytes.fromhex(string[1:-1].decode()))
    escapes = {b"n": b"\n", b"r": b"\r"}
    return _decoded(re.sub(rb"\\(.)", lambda each: escapes.get(each[1], each[1]), string[1:-1]))


def _decoded(string: bytes) -> str:
    return decode(string)[0].rstrip("\0")


def _codes(document: pypdfium2.PdfDocument, file: File) -> Iterator[Part]:
    found: list[Part] = []
    has_pictures = False
    for page in _pages(document, MAX_SEARCHED_PAGES):
        scale = min(SCALE, sqrt(MAX_PAGE_PIXELS / (page.get_width() * page.get_height())))
        grey = page.render(scale, force_bitmap_format=raw.FPDFBitmap_Gray).to_pil()
        new = [part for part in codes_in(grey, file.label) if part not in found]
        found += new
        yield from new
        has_pictures = has_pictures or any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if has_pictures and not found:
        yield file.unread(Kind.NO_CODE)
