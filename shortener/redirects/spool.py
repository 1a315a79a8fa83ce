"""Saves click sums to the data folder when a stopping worker cannot reach the database.

A background job stores them later.
"""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import IntegrityError

from shortener.redirects.connections import run_through_django
from shortener.redirects.counts import Batch

logger = logging.getLogger(__name__)


def _folder() -> Path:
    return Path(settings.PLAINLINK_DATA_DIR) / "unsent-clicks"


def spool(batches: Sequence[Batch]) -> None:
    """Write the batches to a file. They must all come from the same writer."""
    draft = _folder() / f"{batches[0].writer}.draft"
    content = [(batch.number, list(batch.sums.items())) for batch in batches]
    try:
        _folder().mkdir(exist_ok=True)
        draft.write_text(json.dumps(content))
        draft.rename(draft.with_suffix(".json"))
    except OSError as error:
        lost = sum(sum(batch.sums.values()) for batch in batches)
        logger.error("Up to %d clicks are lost: %s", lost, error)


def store_spooled_clicks() -> None:
    for path in _folder().glob("*.json"):
        # Another node that shares the folder may have deleted the file or stored a batch already.
        # Both errors are harmless.
        with suppress(FileNotFoundError):
            for number, sums in json.loads(path.read_text()):
                batch = Batch(path.stem, number, {tuple(key): count for key, count in sums})
                with suppress(IntegrityError):
                    run_through_django(*batch.statements())
            path.unlink()
