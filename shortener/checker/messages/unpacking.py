"""Takes a file or a mail apart into text, HTML and the contents of QR codes.

This runs as a process of its own, with limited memory and time: a small file can make a picture
decoder or the mail parser need a great deal of both. It imports no Django, so that it starts fast.
"""

import binascii
import email
import email.policy
import json
import logging
import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from itertools import islice
from typing import Literal

from shortener.checker.messages.parts import (
    MAX_CHARACTERS,
    MAX_MEMORY_BYTES,
    MAX_PARTS,
    MAX_SECONDS,
    MAX_TAGS,
    Kind,
    Part,
)
from shortener.core.decoding import decode

# Where the bytes come from. Text was decoded before it reached us, and is now UTF-8.
Source = Literal["file", "text", "json-string"]

logger = logging.getLogger(__name__)

_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_UNREADABLE = {
    Kind.HEIC: re.compile(rb"\0...ftyp(?:hei|hev|mif1|msf1|avif)", re.DOTALL),
    Kind.UNKNOWN: re.compile(rb"\s*%PDF-|\{\\rtf|-----BEGIN PGP MESSAGE"),
}
_HEADER_BLOCK = re.compile(r"(?:From .*\n)?(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)++")
# People also paste the From and Subject that a mail program shows, so those prove nothing.
_HIDDEN_HEADER = re.compile(
    r"^(?:content-type: *\w+/|mime-version: *1|message-id:\s*<|content-transfer-encoding:)",
    re.IGNORECASE | re.MULTILINE,
)
_SHOWN_HEADER = re.compile(r"^(?:from|to|subject):", re.IGNORECASE | re.MULTILINE)
_MARKUP = re.compile(
    r"<(?:!doctype|html|body|meta|form|script|iframe|svg|img|area|div|table|p|br)[\s>]|<a[\s/]",
    re.IGNORECASE,
)
_INLINE_PICTURE = re.compile(r"(data:image/(?!svg)[a-z]{3,4};base64,)([\w+/=\r\n]++)", re.I)


def unpack(data: bytes | memoryview, format: str, source: Source = "file") -> list[Part]:
    """`format` is `eml`, `html` or `msg` if that is known. The content decides otherwise."""
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", __name__, format, source],
            input=data,
            stdout=subprocess.PIPE,
            # An error message could quote the message, and must not reach our log.
            stderr=subprocess.DEVNULL,
            env={"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=MAX_SECONDS,
            check=True,
        ).stdout
        unfinished = []
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        logger.warning("A message was not read to its end: %s", error)
        output, unfinished = error.stdout or b"", [Part(Kind.OVER_LIMIT)]
    whole_lines = output.split(b"\n")[:-1]
    return [Part(Kind(kind), text) for kind, text in map(json.loads, whole_lines)] + unfinished


def is_plain_text(text: str) -> bool:
    return not (_is_mail(text, "") or _MARKUP.search(text))


def _is_mail(text: str, format: str) -> bool:
    headers = _HEADER_BLOCK.match(text.lstrip())
    if not headers:
        return False
    return bool(
        _HIDDEN_HEADER.search(headers[0]) or (format == "eml" and _SHOWN_HEADER.search(headers[0]))
    )


def _file_parts(
    data: bytes, format: str, name: str = "", charset: str = "", is_decoded: bool = False
) -> Iterator[Part]:
    """`is_decoded` means that the data is UTF-8 by now, whatever charset it names inside."""
    if _PICTURE.match(data):
        from shortener.checker.messages.pictures import codes_in

        yield from codes_in(data, name)
        return
    kind = next((kind for kind, start in _UNREADABLE.items() if start.match(data)), None)
    if kind and format != "html":
        yield Part(kind, name)
        return
    text, encoding = decode(data, "utf-8" if is_decoded else charset)
    if format not in ("plain", "html") and _is_mail(text, format):
        if encoding.name.startswith("utf-16"):
            data, is_decoded = text.encode(), True
        del text
        source = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        yield from _mail_parts(email.message_from_bytes(source), is_decoded)
    elif "\0" in text and format not in ("plain", "html"):
        yield Part(Kind.OUTLOOK if format == "msg" else Kind.UNKNOWN, name)
    elif format == "html" or (format != "plain" and _MARKUP.search(text)):
        yield Part(Kind.HTML, _INLINE_PICTURE.sub(r"\1", text))
        for inline in _INLINE_PICTURE.finditer(text):
            yield from _inline_picture_parts(inline[2])
    elif text.startswith(("BEGIN:VCALENDAR", "BEGIN:VCARD")):
        # These formats fold long lines, and write a line break as \n (RFC 5545, 3.1 and 3.3.11).
        yield Part(Kind.TEXT, re.sub(r"\r?\n[ \t]|\\(?=[,;])", "", text).replace("\\n", "\n"))
    else:
        yield Part(Kind.TEXT, text)


def _inline_picture_parts(encoded: str) -> Iterator[Part]:
    try:
        yield from _file_parts(binascii.a2b_base64(f"{encoded}=="), "")
    except ValueError:
        yield Part(Kind.DAMAGED_PICTURE)


def _mail_parts(mail: Message, is_decoded: bool) -> Iterator[Part]:
    """Every alternative is read, because each can hold other links."""
    for part in mail.walk():
        if subject := _header(part, "subject"):
            yield Part(Kind.TEXT, subject)
        is_encoded = _header(part, "content-transfer-encoding").strip().lower() in (
            "base64",
            "quoted-printable",
        )
        if not part.is_multipart():
            yield from _body_parts(part, is_decoded and not is_encoded)
        elif is_encoded and part.get_content_maintype() == "message":
            # The standard forbids encoding an attached mail, so the parser has not decoded it.
            # Some programs do it anyway.
            wrapper = Message()
            wrapper["Content-Transfer-Encoding"] = part["Content-Transfer-Encoding"]
            wrapper.set_payload(str(part.get_payload(0)).lstrip())
            part.set_payload([])
            yield from _file_parts(_bytes_of(wrapper), "eml")


def _body_parts(part: Message, is_decoded: bool) -> Iterator[Part]:
    kind = part.get_content_type()
    name = _decoded_words(part.get_filename() or "")
    format = format_of(name) or {"text/html": "html", "text/plain": "plain"}.get(kind, "")
    if name and format == "plain":
        format = ""
    charset = part.get_content_charset() or ""
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    drops_space = is_flowed and str(part.get_param("delsp")).lower() == "yes"
    for each in _file_parts(_bytes_of(part), format, name or kind, charset, is_decoded):
        if drops_space and each.kind == Kind.TEXT:
            # The line goes on after a space at its end, and that space is no text (RFC 3676).
            each = Part(Kind.TEXT, re.sub(r" \r?\n>*+ ?", "", each.content))
        yield each
    if kind.startswith("multipart/"):
        # Its boundary is missing, so any encoded parts in it were read as mere text.
        yield Part(Kind.UNKNOWN, kind)


def format_of(file_name: str) -> str:
    ending = file_name.rpartition(".")[2].lower()
    return {"eml": "eml", "msg": "msg", "html": "html", "htm": "html"}.get(ending, "")


def _bytes_of(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _header(part: Message, name: str) -> str:
    return _decoded_words(next((v for k, v in part.raw_items() if k.lower() == name), ""))


def _decoded_words(value: str) -> str:
    return str(email.policy.default.header_fetch_parse("subject", value))


def _within_limits(parts: Iterator[Part]) -> Iterator[Part]:
    """A part that is too long is left out, and later ones are still read."""
    characters = tags = 0
    for part in islice(parts, MAX_PARTS):
        more_tags = part.content.count("<") if part.kind == Kind.HTML else 0
        if characters + len(part.content) > MAX_CHARACTERS or tags + more_tags > MAX_TAGS:
            yield Part(Kind.OVER_LIMIT)
        else:
            characters, tags = characters + len(part.content), tags + more_tags
            yield part
    if next(parts, None):
        yield Part(Kind.OVER_LIMIT)


def _main(format: str, source: str) -> None:
    """Prints each part as soon as it is known, so that those before a crash still count."""
    # macOS refuses to limit memory.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    data = sys.stdin.buffer.read()
    if source == "json-string":
        data = json.loads(data.decode(errors="replace")).encode(errors="replace")
    for part in _within_limits(_file_parts(data, format, is_decoded=source != "file")):
        print(json.dumps(part), flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
