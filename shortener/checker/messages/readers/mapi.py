"""An Outlook item, which `.msg` files and `winmail.dat` store in different ways (MS-OXPROPS)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import compressed_rtf

from shortener.checker.messages.files import File
from shortener.checker.messages.mails import Origin, one_line
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.mail import parsed
from shortener.checker.messages.readers.mail_facts import attached, origin_of, told
from shortener.checker.messages.readers.rtf import charset_of

# Each file gives its named properties numbers of its own. We add this to their fixed numbers.
NAMED = 0x10000


class Tag(IntEnum):
    SUBJECT = 0x0037
    SENT_AT = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    HEADERS = 0x007D
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    DISPLAY_NAME = 0x3001
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    PATH = 0x370D
    MEDIA_TYPE = 0x370E
    PERSONAL_PAGE = 0x3A50
    BUSINESS_PAGE = 0x3A51
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    CONTACT_PAGE = NAMED + 0x802B
    LOCATION = NAMED + 0x8208


_TEXTS = (Tag.BODY, Tag.LOCATION, Tag.CONTACT_PAGE, Tag.PERSONAL_PAGE, Tag.BUSINESS_PAGE)


@dataclass
class Item:
    """A message or an attachment. A text is `bytes` if it is in the message's code page."""

    properties: dict[int, bytes | str | int] = field(default_factory=dict)
    attachments: list["Item"] = field(default_factory=list)
    # The message that an attachment is.
    message: "Item | None" = None

    def number(self, tag: Tag) -> int:
        value = self.properties.get(tag)
        return value if isinstance(value, int) else 0

    def data(self, tag: Tag) -> bytes:
        value = self.properties.get(tag)
        return value if isinstance(value, bytes) else b""

    def text(self, charset: str, *tags: Tag) -> str:
        """The first of these properties that has a text."""
        for tag in tags:
            value = self.properties.get(tag)
            text = value if isinstance(value, str) else File(self.data(tag), charset=charset).text
            if text := text.replace("\0", ""):
                return text
        return ""


def contents(item: Item, *, is_attached: bool, tells_origin: bool = True) -> Iterator[Part | File]:
    """Every body is read, because each can hold other links."""
    internet_charset = charset_of(item.number(Tag.INTERNET_CODE_PAGE))
    # Without a code page of their own, texts are in that of Windows, which is never UTF-8.
    charset = charset_of(item.number(Tag.CODE_PAGE)) or internet_charset.replace("utf-8", "")
    if tells_origin:
        yield from told(_origin(item, lambda *tags: item.text(charset, *tags), is_attached))
    for tag in _TEXTS:
        if text := item.text(charset, tag):
            yield File(text.encode(), is_decoded=True, stated_format="plain")
    if html := item.text(internet_charset, Tag.HTML):
        yield File(html.encode(), is_decoded=True, stated_format="html")
    if packed := item.data(Tag.RTF):
        try:
            yield File(compressed_rtf.decompress(packed), media_type="application/rtf")
        except Exception:
            # The library raises no narrower class.
            yield Part(Kind.DAMAGED, "application/rtf")
    for each in item.attachments:
        name = each.text(charset, Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.DISPLAY_NAME)
        if each.message:
            yield from contents(each.message, is_attached=True)
        elif Tag.DATA in each.properties:
            media_type = each.text(charset, Tag.MEDIA_TYPE).partition(";")[0].lower()
            file = File(each.data(Tag.DATA), name, media_type or "application/octet-stream")
            if media_type == "multipart/signed":
                # Outlook keeps all of a signed mail as one attachment.
                yield File(file.data, stated_format="eml")
            else:
                yield from attached(file)
        elif (path := each.text(charset, Tag.PATH)).startswith(("https://", "http://")):
            yield Part(Kind.LINK, path)
        else:
            yield Part(Kind.ELSEWHERE if path else Kind.UNKNOWN, name or "?")


def _origin(item: Item, text: Callable[..., str], is_attached: bool) -> Origin:
    """A mail that came over the Internet has its headers. Others have only properties."""
    # Exchange puts a line of its own before the headers.
    headers = text(Tag.HEADERS).lstrip().removeprefix("Microsoft Mail Internet Headers Version 2.0")
    origin = origin_of(parsed(headers.lstrip().encode()), is_attached=is_attached)
    tags = (
        Tag.AUTHOR_SMTP_ADDRESS,
        Tag.AUTHOR_ADDRESS,
        Tag.SENDER_SMTP_ADDRESS,
        Tag.SENDER_ADDRESS,
    )
    # Inside Exchange, an address is a path in its directory.
    address = next((each for each in map(text, tags) if "@" in each and each[0] != "/"), "")
    name = text(Tag.AUTHOR_NAME, Tag.SENDER_NAME)
    senders = [(one_line(name), one_line(address))] if name or address else []
    return replace(
        origin,
        senders=origin.senders or senders,
        subject=text(Tag.SUBJECT) or origin.subject,
        date=origin.date or _date(item.number(Tag.SENT_AT)),
    )


def _date(ticks: int) -> str:
    """Windows counts tenths of microseconds, and Outlook writes the year 4501 for no date."""
    since = timedelta(seconds=ticks // 10**7)
    is_date = 0 < since.days < 365 * 2000
    return (datetime(1601, 1, 1, tzinfo=UTC) + since).isoformat() if is_date else ""
