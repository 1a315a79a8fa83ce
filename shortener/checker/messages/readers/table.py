"""Which reader reads which kind of file.

A reader is a module whose `read(file)` yields parts, and the files that it finds inside. It must
yield a part that says so for whatever it does not understand. It may simply raise on damaged data.
"""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import MAX_DEPTH, Kind, Part
from shortener.checker.messages.readers import drawings, emlx, html, mail, mbox, signed, text

Test = Callable[[File], object]

_BEFORE_ROOT = r"(?>\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*+)?>)*+"
_SVG = re.compile(rf"{_BEFORE_ROOT}<(?:\w++:)?svg[\s>]", re.DOTALL)
_PICTURES = ("jpg", "jfif", "png", "gif", "webp", "tif", "tiff", "bmp", "heic", "heif", "avif")


def _signed(*endings: str) -> Test:
    """A text can begin with a short signature, and a browser opens `.html` as a page anyway."""
    return lambda file: (
        file.is_binary and file.ending not in ("html", "htm") and file.signatures & {*endings}
    )


def _begins(pattern: bytes) -> Test:
    return lambda file: re.match(pattern, file.data, re.DOTALL)


def _is_pdf(file: File) -> bool:
    """Viewers skip up to a kilobyte before the signature."""
    if file.ending == "pdf" or file.media_type == "application/pdf":
        return b"%PDF-" in file.data[:1024]
    return "pdf" in file.signatures and file.format != "html"


def _is_invitation(file: File) -> object:
    is_shown_as_it_is = file.format in ("plain", "html")
    return not is_shown_as_it_is and re.match(r"(?i)\s*+BEGIN:V(?:CALENDAR|CARD)", file.text)


# The first that fits reads the file. A reader with a heavy library is imported only then.
READERS: dict[str, Test] = {
    "outlook": _begins(rb"\xd0\xcf\x11\xe0"),
    "tnef": _begins(rb"\x78\x9f\x3e\x22"),
    "rtf": _begins(rb"\{\\rtf"),
    "pictures": _signed(*_PICTURES),
    "pdf": _is_pdf,
    "office": _signed("zip", "docx", "xlsx", "pptx"),
    "svg": lambda file: file.format != "html" and _SVG.match(file.text),
    "signed": signed.fits,
    "invitation": _is_invitation,
    "mbox": mbox.fits,
    "emlx": emlx.fits,
    "mail": mail.fits,
    "html": html.fits,
    "text": text.fits,
}


def parts_of(file: File, depth: int = 0) -> Iterator[Part]:
    if depth > MAX_DEPTH:
        yield file.unread(Kind.OVER_LIMIT)
        return
    try:
        name = next((name for name, fits in READERS.items() if fits(file)), "unknown")
        for found in import_module(f"{__package__}.{name}").read(file):
            if isinstance(found, File):
                yield from parts_of(found, depth + 1)
            else:
                yield found
                yield from drawings.codes_drawn_in(found, file.label)
    except (MemoryError, RecursionError):
        yield file.unread(Kind.OVER_LIMIT)
    except Exception:
        # Parsers raise errors of every class on damaged data, and the other files still count.
        yield file.unread(Kind.DAMAGED)
