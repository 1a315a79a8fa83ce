"""Outlook's `.msg` file, which is a compound file with a stream for each property (MS-OXMSG)."""

import re
import struct
from collections.abc import Iterator
from io import BytesIO

import olefile

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.mapi import NAMED, Item, Tag, contents

_STREAM = re.compile(r"__substg1\.0_([0-9a-f]{4})(001e|001f|0102)")
_INNER = "__substg1.0_3701000d"
_FIXED = "__properties_version1.0"
_NAMES = "__nameid_version1.0/__substg1.0_00030102"
_NUMBERS = {0x0003: 0xFFFF_FFFF, 0x0040: 2**64 - 1}


def read(file: File) -> Iterator[Part | File]:
    with olefile.OleFileIO(BytesIO(file.data)) as store:
        storage = _Storage(store)
        if not any(map(_STREAM.fullmatch, storage.names_in(""))):
            yield file.unread(Kind.UNKNOWN if file.ending != "msg" else Kind.DAMAGED)
            return
        item = storage.item("", header_size=32)
        yield from contents(item, is_attached=bool(file.media_type))
        if storage.is_damaged or store.parsing_issues:
            yield file.unread(Kind.DAMAGED)


class _Storage:
    def __init__(self, store: olefile.OleFileIO) -> None:
        self._store = store
        self.is_damaged = False
        self._children: dict[str, list[str]] = {}
        for *folders, name in store.listdir(storages=True):
            folder = "".join(f"{each}/" for each in folders)
            self._children.setdefault(folder.lower(), []).append(name.lower())
        entries = self._records(self._read(_NAMES), "<IHH")
        self._named = {0x8000 + at: NAMED + number for number, kind, at in entries if not kind & 1}

    def names_in(self, folder: str) -> list[str]:
        return self._children.get(folder, [])

    def item(self, folder: str, header_size: int) -> Item:
        item = Item()
        fixed = self._read(folder + _FIXED)[header_size:]
        for kind, tag, _flags, value in self._records(fixed, "<HHIQ"):
            if kind in _NUMBERS:
                item.properties[tag] = value & _NUMBERS[kind]
        for name in self.names_in(folder):
            if stream := _STREAM.fullmatch(name):
                tag, data = int(stream[1], 16), self._read(folder + name)
                text = data.decode("utf-16-le", "replace") if stream[2] == "001f" else data
                item.properties[self._named.get(tag, tag)] = text
            elif name.startswith("__attach_version1.0_"):
                item.attachments.append(self.item(f"{folder}{name}/", header_size=8))
            elif name == _INNER and _FIXED in self.names_in(f"{folder}{name}/"):
                item.message = self.item(f"{folder}{name}/", header_size=24)
            elif name == _INNER:
                # An embedded object, such as a pasted picture, has its file in one of these.
                for each in ("contents", "package", "\x01ole10native"):
                    if data := self._read(f"{folder}{name}/{each}"):
                        item.properties.setdefault(Tag.DATA, data)
        return item

    def _read(self, path: str) -> bytes:
        if self._store.get_type(path) != olefile.STGTY_STREAM:
            return b""
        data: bytes = self._store.openstream(path).read()
        self.is_damaged |= len(data) != self._store.get_size(path)
        return data

    @staticmethod
    def _records(data: bytes, layout: str) -> Iterator[tuple[int, ...]]:
        return struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)])
