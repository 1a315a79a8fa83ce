"""Whatever no other reader understands."""

from collections.abc import Iterator

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part


def read(file: File) -> Iterator[Part]:
    yield file.unread(Kind.UNKNOWN)
