"""The file in the data folder that holds the key unless `PLAINLINK_SECRET_KEY` is set."""

import os
import tempfile
from pathlib import Path

from django.conf import settings

from shortener.core.environment import KEY_FILE, stored_secret_key


def key_path() -> Path:
    return Path(settings.PLAINLINK_DATA_DIR) / KEY_FILE


def key_place() -> str:
    """Where this process has its key from, for a message."""
    return "PLAINLINK_SECRET_KEY" if os.environ.get("PLAINLINK_SECRET_KEY") else str(key_path())


def has_lasting_key() -> bool:
    """False if the key was made up for this process. It first takes one that was saved since."""
    if settings.SECRET_KEY != settings.UNSAVED_SECRET_KEY:
        return True
    if stored := stored_secret_key(settings.PLAINLINK_DATA_DIR):
        settings.SECRET_KEY = stored
    return bool(stored)


def save_key() -> None:
    """Write the file in one step, and for its owner alone."""
    with tempfile.NamedTemporaryFile("w", dir=settings.PLAINLINK_DATA_DIR, delete=False) as draft:
        draft.write(settings.SECRET_KEY)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(key_path())
