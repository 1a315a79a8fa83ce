"""Plain text."""

import re
from collections.abc import Iterator

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

# With any other ending or type, a program may make more of the text than we do.
_ENDINGS = {"txt", "text", "md", "log", "csv", "tsv", "json", "eml", "ics", "vcs", "vcf"}
_TYPES = re.compile(r"|message/.*|text/(?:plain|csv|markdown|calendar|(?:x-)?vcard|rfc822-headers)")


def fits(file: File) -> bool:
    return file.format == "plain" or not (file.is_binary or "\0" in file.text)


def read(file: File) -> Iterator[Part]:
    yield Part(Kind.TEXT, file.text)
    if not (file.ending in _ENDINGS if file.ending else _TYPES.fullmatch(file.media_type)):
        yield file.unread(Kind.UNKNOWN)
