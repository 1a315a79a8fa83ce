"""Hashes random secrets, such as API tokens, for storage."""

import hashlib


def digest(secret: str) -> str:
    """The hash that we store in place of a random secret.

    A secret of 192 random bits or more cannot be guessed, so it needs no salt and no slow hash.
    """
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
