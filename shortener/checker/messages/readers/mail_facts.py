"""What every kind of mail tells about itself: who sent it, and what is attached."""

import email.policy
import hashlib
import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from email.utils import parsedate_to_datetime

from shortener.checker.messages.files import File
from shortener.checker.messages.mails import Attachment, Origin, mailboxes, one_line
from shortener.checker.messages.parts import Kind, Part

# Windows, Linux and macOS programs, Java classes, Windows shortcuts, and scripts.
_PROGRAM = re.compile(
    rb"MZ.{0,62}?\0|\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|L\0\0\0\x01\x14\x02\0"
    rb"|#! ?/|#@~\^|\s*+(?i:@echo off)",
    re.DOTALL,
)
_WINDOWS_SCRIPT = re.compile(
    r"\bWScript\.\w|\b(?:ActiveX|Create)Object\s*+\(|<hta:application|\bInvoke-Expression\b", re.I
)
# Such files may quote a script, but nothing runs it.
_NEVER_RUN = ("txt", "md", "log", "diff", "patch", "eml", "msg", "mbox")
_COMMENT = re.compile(r'\([^()]*+\)|"[^"]*+"')
_FAILURE = re.compile(
    r"(?:^|[;\s])(spf|dkim|dmarc|compauth)\s*+=\s*+((?:hard|soft)?fail)\b", re.IGNORECASE
)


def origin_of(mail: Message, *, is_attached: bool) -> Origin:
    # Each server puts its header on top, so the first is from the one nearest to the recipient.
    results = _COMMENT.sub(" ", next(_headers(mail, "authentication-results"), ""))
    failures = (f"{method}={result}".lower() for method, result in _FAILURE.findall(results))
    return Origin(
        "attached" if is_attached else "mail",
        _mailboxes(mail, "from") or _mailboxes(mail, "sender"),
        decoded_words(next(_headers(mail, "subject"), "")),
        _date(next(_headers(mail, "date"), "")),
        [address for _name, address in _mailboxes(mail, "reply-to") if address],
        list(dict.fromkeys(failures)),
    )


def told(origin: Origin) -> Iterator[Part]:
    if origin.senders or origin.subject:
        yield Part(Kind.FACTS, "origin", vars(origin) | {"subject": one_line(origin.subject)})
    if origin.subject:
        yield Part(Kind.TEXT, origin.subject)


def attached(file: File) -> Iterator[Part | File]:
    media_type = file.media_type
    if media_type in ("", "application/octet-stream"):
        media_type = mimetypes.types_map.get(f".{file.ending}", "application/octet-stream")
    digest = hashlib.sha256(file.data).hexdigest()
    # The end of a name says what the file is, so that must not be cut off.
    name = file.name if len(file.name) <= 255 else f"{file.name[:150]}…{file.name[-100:]}"
    facts = Attachment(name, one_line(media_type), len(file.data), digest, _is_program(file))
    yield Part(Kind.FACTS, "attachment", vars(facts))
    if file.data.strip():
        yield file


def _is_program(file: File) -> bool:
    if _PROGRAM.match(file.data):
        return True
    if file.is_binary or file.ending in _NEVER_RUN or file.format == "eml":
        return False
    return bool(_WINDOWS_SCRIPT.search(file.text, 0, 100_000))


def decoded_words(value: str) -> str:
    return str(email.policy.default.header_fetch_parse("subject", value))


def _headers(mail: Message, name: str) -> Iterator[str]:
    return (value for key, value in mail.raw_items() if key.lower() == name)


def _mailboxes(mail: Message, header: str) -> list[tuple[str, str]]:
    """Names are decoded last, so that an encoded one cannot pass for the address."""
    found = mailboxes(", ".join(_headers(mail, header)))
    return [(one_line(decoded_words(name)), decoded_words(address)) for name, address in found]


def _date(value: str) -> str:
    try:
        return parsedate_to_datetime(value).isoformat()
    except (ValueError, OverflowError):
        return one_line(decoded_words(value))
