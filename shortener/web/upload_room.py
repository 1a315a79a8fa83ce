"""Shares the temporary folder among the request bodies that wait there."""

import logging
import shutil
import tempfile
from collections import Counter

from django.utils.translation import gettext as _

from shortener.core.concurrency import busy
from shortener.core.refusals import Refusal
from shortener.web.errors import out_of_room

logger = logging.getLogger(__name__)


class UploadRoom:
    """Counts the bytes that one worker holds, in all and for each sender.

    Bytes count as they arrive, so that merely announcing a large body takes no room from others.
    """

    def __init__(self, *, total: int, per_sender: int) -> None:
        self.total, self.per_sender = total, per_sender
        self._held = Counter[str]()

    def require(self, sender: str, size: int) -> None:
        """Raise a `Refusal` unless this many more bytes would fit."""
        own = self._held[sender] + size
        if own > self.per_sender:
            message = _(
                "Too many uploads from you or your network are under way. Try again in a moment."
            )
            raise Refusal("rate-limited", message, status=429, retry_after=10)
        if self._held.total() + size > self.total:
            raise busy()
        # A sender must leave as much free as it holds. Django copies each file out of the body,
        # and other senders need room too, however small the folder is.
        if shutil.disk_usage(tempfile.gettempdir()).free - size < own:
            logger.warning("An upload was refused: %s is nearly full.", tempfile.gettempdir())
            raise out_of_room()

    def take(self, sender: str, size: int) -> None:
        self.require(sender, size)
        self._held[sender] += size

    def release(self, sender: str, size: int) -> None:
        # Subtracting a Counter also drops the senders who now hold nothing.
        self._held -= Counter({sender: size})
