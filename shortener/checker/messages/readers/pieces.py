"""Dividing a document's text into parts."""

from collections.abc import Iterable, Iterator

from shortener.checker.messages.parts import MAX_CHARACTERS, Kind, Part


def in_pieces(paragraphs: Iterable[str]) -> Iterator[Part]:
    """One part for each paragraph would be too many, and one for all could be too long."""
    piece: list[str] = []
    length = 0
    for paragraph in filter(str.strip, paragraphs):
        piece.append(paragraph)
        length += len(paragraph)
        if length > MAX_CHARACTERS // 10:
            yield Part(Kind.TEXT, "\n\n".join(piece))
            piece, length = [], 0
    if piece:
        yield Part(Kind.TEXT, "\n\n".join(piece))
