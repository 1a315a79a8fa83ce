"""`winmail.dat`, in which Outlook packs a mail's formatted body and attachments (MS-OXTNEF)."""

import struct
from collections.abc import Iterator
from io import BytesIO

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.mapi import NAMED, Item, Tag, contents

_SIGNATURE = b"\x78\x9f\x3e\x22"
_NEW_ATTACHMENT, _CODE_PAGE = 0x9002, 0x9007
_PROPERTY_LISTS = (0x9003, 0x9005)
_ATTRIBUTES = {0x8004: Tag.SUBJECT, 0x800C: Tag.BODY, 0x800F: Tag.DATA, 0x8010: Tag.SHORT_FILE_NAME}
_OBJECT, _UNICODE, _MULTIPLE = 0x000D, 0x001F, 0x1000
_VARIABLE = (_OBJECT, 0x001E, _UNICODE, 0x0102)
# The other types take four bytes.
_SIZES = {0x0005: 8, 0x0006: 8, 0x0007: 8, 0x0014: 8, 0x0040: 8, 0x0048: 16}


class _Stream(BytesIO):
    def take(self, size: int, *, is_padded: bool = False) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError
        self.read(-size % 4 if is_padded else 0)
        return data

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")


def read(file: File) -> Iterator[Part | File]:
    item = Item()
    try:
        _fill(item, file.data)
    except EOFError:
        yield file.unread(Kind.DAMAGED)
    # The mail around it has told who sent it.
    is_wrapped = bool(file.media_type)
    yield from contents(item, is_attached=False, tells_origin=not is_wrapped)


def _fill(message: Item, data: bytes) -> None:
    stream = _Stream(data)
    stream.take(len(_SIGNATURE) + 2)
    # Some servers append a line break, which is too short to be an attribute.
    while len(data) - stream.tell() > 4:
        level, attribute, _type, size = struct.unpack("<BHHI", stream.take(9))
        value = stream.take(size)
        stream.read(2)
        if attribute == _NEW_ATTACHMENT or (level == 2 and not message.attachments):
            message.attachments.append(Item())
        item = message.attachments[-1] if level == 2 else message
        if attribute in _PROPERTY_LISTS:
            _add_properties(item, _Stream(value))
        elif attribute == _CODE_PAGE:
            item.properties[Tag.CODE_PAGE] = _Stream(value).number()
        elif attribute in _ATTRIBUTES:
            item.properties[_ATTRIBUTES[attribute]] = value


def _add_properties(item: Item, stream: _Stream) -> None:
    for _property in range(stream.number()):
        tag, kind = divmod(stream.number(), 0x10000)
        if tag >= 0x8000:
            stream.take(16)
            if stream.number():
                stream.take(stream.number(), is_padded=True)
            else:
                tag = NAMED + stream.number()
        count = stream.number() if kind & _MULTIPLE or kind in _VARIABLE else 1
        kind &= ~_MULTIPLE
        for _value in range(count):
            size = stream.number() if kind in _VARIABLE else _SIZES.get(kind, 4)
            data = stream.take(size, is_padded=True)
            if kind == _UNICODE:
                item.properties[tag] = data.decode("utf-16-le", "replace")
            elif kind not in _VARIABLE:
                item.properties[tag] = int.from_bytes(data, "little")
            elif kind != _OBJECT:
                item.properties[tag] = data
            # An object begins with 16 bytes that name its interface.
            elif data.startswith(_SIGNATURE, 16):
                item.message = Item()
                _fill(item.message, data[16:])
            else:
                item.properties[tag] = data[16:]
