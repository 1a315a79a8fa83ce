"""A mail in the Internet's format, as in an `.eml` file."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterator
from email.message import Message

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

_HEADER_BLOCK = re.compile(r"(?:From .*\n)?(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)++")
# People also paste the From and Subject that a mail program shows, so those prove nothing.
_HIDDEN_HEADER = re.compile(
    r"^(?:content-type: *\w+/|mime-version: *1|message-id:\s*<|content-transfer-encoding:)",
    re.IGNORECASE | re.MULTILINE,
)
_SHOWN_HEADER = re.compile(r"^(?:from|to|subject):", re.IGNORECASE | re.MULTILINE)


def fits(file: File) -> bool:
    return file.format not in ("plain", "html") and is_mail(file.text, file.format)


def is_mail(text: str, format: str = "") -> bool:
    headers = _HEADER_BLOCK.match(text.lstrip())
    if not headers:
        return False
    return bool(
        _HIDDEN_HEADER.search(headers[0]) or (format == "eml" and _SHOWN_HEADER.search(headers[0]))
    )


def read(file: File) -> Iterator[Part | File]:
    """Every alternative is read, because each can hold other links."""
    is_wide = file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    data = file.text.encode() if is_wide else file.data
    is_decoded = is_wide or file.is_decoded
    for part in email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip()).walk():
        if subject := _header(part, "subject"):
            yield Part(Kind.TEXT, subject)
        is_encoded = _header(part, "content-transfer-encoding").strip().lower() in (
            "base64",
            "quoted-printable",
        )
        if not part.is_multipart():
            yield from _body(part, is_decoded and not is_encoded)
        elif is_encoded and part.get_content_maintype() == "message":
            # The standard forbids encoding an attached mail, so the parser has not decoded it.
            # Some programs do it anyway.
            wrapper = Message()
            wrapper["Content-Transfer-Encoding"] = part["Content-Transfer-Encoding"]
            wrapper.set_payload(str(part.get_payload(0)).lstrip())
            part.set_payload([])
            yield File(_bytes_of(wrapper), media_type="message/rfc822", stated_format="eml")


def _body(part: Message, is_decoded: bool) -> Iterator[Part | File]:
    name = _decoded_words(part.get_filename() or "")
    charset = part.get_content_charset() or ""
    file = File(_bytes_of(part), name, part.get_content_type(), charset, is_decoded)
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    if file.format == "plain" and is_flowed and str(part.get_param("delsp")).lower() == "yes":
        # The line goes on after a space at its end, and that space is no text (RFC 3676).
        yield Part(Kind.TEXT, re.sub(r" \r?\n>*+ ?", "", file.text))
    else:
        yield file


def _bytes_of(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _header(part: Message, name: str) -> str:
    return _decoded_words(next((v for k, v in part.raw_items() if k.lower() == name), ""))


def _decoded_words(value: str) -> str:
    return str(email.policy.default.header_fetch_parse("subject", value))
