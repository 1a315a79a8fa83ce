"""A mail in the Internet's format, as in an `.eml` file."""

import binascii
import codecs
import email
import re
from collections.abc import Iterator
from dataclasses import replace
from email.errors import InvalidBase64CharactersDefect, InvalidBase64LengthDefect
from email.message import Message
from email.utils import collapse_rfc2231_value

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.html import MARKUP
from shortener.checker.messages.readers.mail_facts import attached, decoded_words, origin_of, told

_OLD_MAC_LINE = re.compile(r"[^\r\n]++\r[^\r\n]")
_FIELD = r"[!-9;-~]++[ \t]*+:"
_HEAD = re.compile(rf"(?:From .*+\n)?{_FIELD}(?!//).*+\n(?:[^\r\n].*+\n)*+")
# People also paste the From and Subject that a mail program shows, so those prove nothing.
_HIDDEN_HEADER = re.compile(
    r"^(?:content-type: *\w+/|mime-version: *1|message-id:\s*<|content-transfer-encoding:)",
    re.IGNORECASE | re.MULTILINE,
)
_SHOWN_HEADER = re.compile(r"^(?:from|to|subject):", re.IGNORECASE | re.MULTILINE)
_ENCODED_BODY = re.compile(
    r"^content-transfer-encoding: *+(base64|quoted-printable)", re.IGNORECASE | re.MULTILINE
)
_HEADER_BLOCK = re.compile(rf"^(?:{_FIELD}(?!//).*+\n(?:[ \t].*+\n)*+)++", re.MULTILINE)
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (.++)\n((?:[ -`]*+\r?\n){1,500000}+)end\b", re.M)
# These are lists of fields, in which servers name themselves and each other.
_REPORT = re.compile(
    r"message/(?:global-)?(?:delivery-status|disposition-notification|feedback-report)"
)
_READ_AS = {
    "message/rfc822": "eml",
    "message/global": "eml",
    "message/news": "eml",
    "text/rfc822-headers": "eml",
    "text/enriched": "plain",
    "text/richtext": "plain",
    "text/watch-html": "html",
    "text/x-amp-html": "html",
}


class _Entity(Message):
    def get_content_type(self) -> str:
        """The parser must leave an attached mail as it is, so that we get its very bytes."""
        return super().get_content_type().replace("message/", "whole-message/")


def fits(file: File) -> bool:
    if file.format == "html" or (file.is_binary and file.format != "eml"):
        return False
    if file.format == "plain":
        return bool(_ENCODED_BODY.search(file.text))
    return is_mail(file.text, file.format)


def is_mail(text: str, format: str = "") -> bool:
    """Whether it is a mail's source, or has one further down that would hide its links."""
    text = text.replace("\r", "\n") if _OLD_MAC_LINE.match(text) else text
    return _begins_as_mail(text, format) or bool(_ENCODED_BODY.search(text))


def _begins_as_mail(text: str, format: str) -> bool:
    head = _HEAD.match(text.lstrip())
    if not head:
        return False
    return bool(
        _HIDDEN_HEADER.search(head[0]) or (format == "eml" and _SHOWN_HEADER.search(head[0]))
    )


def read(file: File) -> Iterator[Part | File]:
    if _OLD_MAC_LINE.match(file.text) and file.format != "plain":
        yield replace(file, data=file.text.replace("\r", "\n").encode(), is_decoded=True)
        return
    if file.format == "plain" or not _begins_as_mail(file.text, file.format):
        yield from _quoted_source(file)
        return
    is_wide = file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    data = file.text.encode() if is_wide else file.data
    mail = parsed(data.removeprefix(codecs.BOM_UTF8).lstrip())
    yield from told(origin_of(mail, is_attached=bool(file.media_type)))
    # Every alternative is read, because each can hold other links.
    for part in mail.walk():
        if not part.is_multipart():
            try:
                yield from _body(part, is_wide or file.is_decoded)
            except (ValueError, LookupError):
                # One faulty part must not hide those after it.
                yield Part(Kind.DAMAGED, part.get_content_type())
        else:
            if "://" in (part.preamble or ""):
                yield Part(Kind.TEXT, part.preamble or "")
            if part.epilogue and part.epilogue.strip():
                yield Part(Kind.TEXT, part.epilogue)


def parsed(source: bytes) -> Message:
    """The parser would take a faulty header line, and all headers after it, for the body."""
    head = _HEAD.match(source[: 2**20].decode("latin-1"))
    end = max((each.end() for each in _HIDDEN_HEADER.finditer(head[0] if head else "")), default=0)
    mended = re.sub(rb"(?m)^([!-9;-~]++)[ \t]++:", rb"\1:", source[:end])
    mended = re.sub(rb"\n(?![ \t]|[!-9;-~]++:)", b"\n ", mended)
    return email.message_from_bytes(mended + source[end:], _Entity)


def _quoted_source(file: File) -> Iterator[Part | File]:
    """A text with a mail's source in it, as in a bounce or below a greeting."""
    text = f"{file.text}\n"
    blocks = _HEADER_BLOCK.finditer(text)
    head = next(block for block in blocks if _HIDDEN_HEADER.search(block[0]))
    is_body = file.format == "plain"
    # Undecoded, quoted-printable gives wrong addresses. But a mail's reader sees it undecoded.
    shown = text if is_body or "quoted-printable" not in text.lower() else text[: head.end()]
    yield Part(Kind.HTML if not is_body and MARKUP.search(shown) else Kind.TEXT, shown)
    source, media_type = text[head.start() :].encode(), "message/rfc822" if is_body else ""
    yield File(source, media_type=media_type, is_decoded=True, stated_format="eml")


def _body(part: Message, is_decoded: bool) -> Iterator[Part | File]:
    media_type = part.get_content_type().removeprefix("whole-")
    encoding = str(part.get("content-transfer-encoding", "")).lower()
    known = re.search(r"base64|quoted.?printable|uue", encoding)
    del part["content-transfer-encoding"]
    source = part.get_payload()
    if known:
        names = {"b": "base64", "q": "quoted-printable", "u": "uuencode"}
        part["content-transfer-encoding"] = names[known[0][0]]
    data = part.get_payload(decode=True)
    name = decoded_words(part.get_filename() or "")
    file = File(
        data if isinstance(data, bytes) else b"",
        name,
        media_type,
        part.get_content_charset() or "",
        is_decoded and not known,
    )
    if file.charset.endswith("utf-7"):
        # Browsers refuse this charset, but Outlook reads it and Exchange writes it.
        text = file.data.decode("utf-7", "replace")
        file = replace(file, data=text.encode(errors="replace"), is_decoded=True)
    if media_type == "message/external-body" and (address := part.get_param("url")):
        yield Part(Kind.LINK, "".join(collapse_rfc2231_value(address).split()))
    if not file.format:
        file = replace(file, stated_format=_READ_AS.get(media_type, ""))
    defects = {type(each) for each in part.defects}
    if InvalidBase64CharactersDefect in defects:
        # Mailing lists append their footer without encoding it.
        yield File(str(source).encode(errors="replace"), is_decoded=True, stated_format="plain")
    if InvalidBase64LengthDefect in defects or (not known and encoding.startswith("x-")):
        yield file.unread(Kind.DAMAGED)
    elif "x-apple-content-length" in part and not file.data.strip():
        # Apple Mail keeps the attachments of a `.partial.emlx` in other files.
        yield file.unread(Kind.ELSEWHERE)
    elif media_type == "message/partial":
        # The rest of it came in other mails.
        yield file
        yield file.unread(Kind.UNKNOWN)
    elif _REPORT.fullmatch(media_type) and file.ending in ("", "txt"):
        yield Part(Kind.TEXT, " ".join(re.findall(r"https?://\S+", file.text)))
    elif media_type.startswith("multipart/"):
        # Its boundary is missing, so we cannot tell where an encoded part in it ends.
        yield replace(file, media_type="text/html" if MARKUP.search(file.text) else "text/plain")
        if _ENCODED_BODY.search(file.text):
            yield file.unread(Kind.DAMAGED)
    elif name or not media_type.startswith("text/"):
        yield from attached(file)
    elif file.format == "plain" and not file.is_garbled:
        yield from _plain_body(part, file)
    else:
        yield file


def _plain_body(part: Message, file: File) -> Iterator[Part | File]:
    text = file.text
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    if is_flowed and str(part.get_param("delsp")).lower() == "yes":
        # The line goes on after a space at its end, and that space is no text (RFC 3676).
        text = re.sub(r" \r?\n>*+ ?", "", text)
    yield File(text.encode(), media_type="text/plain", is_decoded=True)
    for name, lines in _UUENCODED.findall(text):
        data = b"".join(binascii.a2b_uu(line) for line in lines.splitlines() if line)
        yield from attached(File(data, name.strip()))
