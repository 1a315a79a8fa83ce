"""Carrying out a request once, however often and on whichever nodes it arrives."""

import logging
import time
from typing import Any

from django.db import Error
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.core.submissions.store import REPEAT_MINUTES, Slot
from shortener.core.waiting import release_connection

# If a worker dies in the middle of a request, a repeat is carried out after this time.
LEASE_SECONDS = 60
WAIT_SECONDS = 15
RUNNING = "running"

logger = logging.getLogger(__name__)


def earlier_result(slot: Slot) -> Any:
    """The first request's result, for which we wait if need be.

    None means that this request is the first. The caller must then call `finish`.
    """
    deadline, pause = time.monotonic() + WAIT_SECONDS, 0.02
    while not slot.take(RUNNING, LEASE_SECONDS):
        while (found := slot.read()) == RUNNING:
            if time.monotonic() > deadline:
                message = _("We are still working on this request. Send it again in a moment.")
                raise Refusal("in-progress", message, status=409, retry_after=5)
            release_connection()
            time.sleep(pause := min(pause * 2, 0.5))
        if found is not None:
            return found
    return None


def finish(slot: Slot, result: object, seconds: int = REPEAT_MINUTES * 60) -> None:
    """Keep the result for repeats. None stands for a failure, which may be tried again."""
    try:
        if result is None:
            slot.clear()
        else:
            slot.replace(result, seconds)
    except Error as error:
        # The request itself is over, and its sender must still learn how it went.
        logger.warning("Could not keep a result for repeats: %s", error)
