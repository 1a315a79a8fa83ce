"""Plain text."""

import re
from collections.abc import Iterator

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

# With any other ending or type, a program may make more of the text than we do.
_ENDINGS = {
    *("txt", "text", "md", "log", "csv", "tsv", "json", "diff", "patch"),
    *("eml", "ics", "vcs", "vcf"),
}
_TYPES = re.compile(
    r"|message/(?:rfc822|global.*|news|external-body)"
    r"|text/(?:plain|csv|markdown|calendar|(?:x-)?vcard|rfc822-headers)"
)
# PostScript, BinHex and yEnc are written as text, but their links are not.
_ENCODED = re.compile(r"\A%!PS|^\(This file must be converted with BinHex|^=ybegin ", re.MULTILINE)
_ENCRYPTED = re.compile(r"^-----BEGIN PGP MESSAGE-----", re.MULTILINE)


def fits(file: File) -> bool:
    return file.format == "plain" or not (file.is_binary or "\0" in file.text)


def read(file: File) -> Iterator[Part]:
    yield Part(Kind.TEXT, file.text)
    is_known = file.ending in _ENDINGS if file.ending else _TYPES.fullmatch(file.media_type)
    if not is_known or file.is_garbled or _ENCODED.search(file.text):
        yield file.unread(Kind.UNKNOWN)
    elif _ENCRYPTED.search(file.text):
        yield file.unread(Kind.ENCRYPTED)
