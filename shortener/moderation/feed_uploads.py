"""Uploaded lists. Nodes share no disk, so each is kept in the database while a feed uses it."""

import secrets
from functools import partial
from typing import IO

from shortener.moderation.models import FeedDraft, FeedPiece
from shortener.screening.models import Feed

PIECE_BYTES = 1024 * 1024


def store(file: IO[bytes]) -> str:
    """Return the value for `upload`. Save the feed or draft in the same transaction."""
    upload = secrets.token_hex(16)
    for content in iter(partial(file.read, PIECE_BYTES), b""):
        FeedPiece.objects.create(upload=upload, content=content)
    return upload


def copy(upload: str, to: IO[bytes]) -> None:
    pieces = FeedPiece.objects.filter(upload=upload)
    # One at a time, so that a large file is never in memory as a whole.
    for pk in pieces.order_by("pk").values_list("pk", flat=True):
        to.writelines(pieces.filter(pk=pk).values_list("content", flat=True))


def drop_unused() -> None:
    unused = FeedPiece.objects.exclude(upload__in=Feed.objects.values("upload"))
    unused.exclude(upload__in=FeedDraft.objects.values("upload")).delete()
