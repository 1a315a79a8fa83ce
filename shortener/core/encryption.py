"""Encrypting a secret that we must read again, so that a copy of the database does not hold it."""

import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.utils.crypto import salted_hmac

NONCE_BYTES = 12


class Cipher:
    """Its key comes from the service's secret key, and differs for each `purpose`."""

    def __init__(self, purpose: str) -> None:
        self._aes = AESGCM(salted_hmac(purpose, "", algorithm="sha256").digest())

    def encrypt(self, secret: bytes) -> bytes:
        nonce = secrets.token_bytes(NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, secret, None)

    def decrypt(self, sealed: bytes | memoryview) -> bytes | None:
        """None if it was stored under another secret key."""
        try:
            return self._aes.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
        except InvalidTag:
            return None
