"""Invitations (iCalendar) and contact cards (vCard), which share one syntax."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote_to_bytes

from icalendar.parser import Contentline, Contentlines

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.html import MARKUP
from shortener.checker.messages.readers.mail_facts import attached

# These look like addresses, but no program offers them as links.
_IDENTIFIERS = ("PRODID", "UID", "RELATED-TO", "TZID", "TZURL", "X-WR-RELCALID")
_DATA = re.compile(r"data:([^;,]*+)([^,]*+),(.*)", re.IGNORECASE | re.DOTALL)
# The first versions of both formats continue a quoted-printable value after `=`, without a blank.
_SOFT_BREAKS = re.compile(r"^[^:\n]{0,200}QUOTED-PRINTABLE(?:.*=\r?\n)++", re.I | re.M)


def read(file: File) -> Iterator[Part | File]:
    """Line by line, since a calendar program also shows an invitation that has a faulty one."""
    # Many programs fold a line between the bytes of one character.
    mended = replace(file, data=re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", file.data))
    text = re.sub(r"\r\n?", "\n", mended.text)
    source = _SOFT_BREAKS.sub(lambda lines: re.sub(r"=\r?\n", "", lines[0]), text)
    texts = []
    for line in Contentlines.from_ical(source):  # type: ignore[no-untyped-call]
        for found in _contents(line):
            if isinstance(found, str):
                texts.append(found)
            else:
                yield found
    yield Part(Kind.TEXT, "\n\n".join(dict.fromkeys(texts)))


def _contents(line: Contentline) -> Iterator[str | Part | File]:
    try:
        # vCard 2.1 has parameters without a name, such as `PHOTO;JPEG;BASE64:`.
        head, colon, rest = line.partition(":")
        named = head if '"' in head else re.sub(r";(?=([\w-]++)(?:;|$))", r";\1=", head)
        name, parameters, value = Contentline(named + colon + rest).parts()
    except ValueError:
        yield str(line)
        return
    name = name.upper()
    options = {key.upper(): str(each) for key, each in parameters.items()}
    encoding = options.get("ENCODING", "").upper()
    media_type = options.get("FMTTYPE", "").lower()
    if "QUOTED-PRINTABLE" in (encoding, *options):
        value = File(binascii.a2b_qp(value.encode()), charset=options.get("CHARSET", "")).text
    for key in ("ALTREP", "DIR"):
        if key in options:
            yield _inside(options[key]) or options[key]
    if value.startswith("//"):
        # The line is a bare address, whose scheme looks like a property's name.
        yield str(line)
    elif encoding in ("B", "BASE64") or "BASE64" in options:
        file_name = next((each for key, each in options.items() if key.endswith("FILENAME")), "")
        yield from attached(File(binascii.a2b_base64(f"{value}=="), file_name, media_type))
    elif file := _inside(value):
        yield from attached(file)
    elif media_type == "text/html" or MARKUP.search(value):
        yield File(value.encode(), is_decoded=True, stated_format="html")
    elif name not in _IDENTIFIERS and re.search("[.:]", value):
        # Apple gives a place as `geo:`, and a guest without an address as `urn:` or `invalid:`.
        yield re.sub(r"(?i)^(?:geo|urn|invalid|cid):\S*+", "", value)


def _inside(address: str) -> File | None:
    """The file in a `data:` address."""
    if not (found := _DATA.fullmatch(address)) or " " in found[1]:
        return None
    data = unquote_to_bytes(found[3])
    if found[2].lower().endswith(";base64"):
        data = binascii.a2b_base64(data + b"==")
    return File(data, media_type=found[1].lower() or "text/plain")
