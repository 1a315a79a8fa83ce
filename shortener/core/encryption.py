"""The one place that derives keys from the service's secret key, to encrypt or to hash with."""

import base64
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.utils.crypto import salted_hmac

# Every encrypted value starts so: it is Fernet's version and the first bytes of its timestamp.
PREFIX = "gAAAAA"
AES_GCM_NONCE_BYTES = 12


def keyed_hash(purpose: str, text: str) -> str:
    """A hash that only a holder of the secret key can compute, and that differs by `purpose`."""
    return salted_hmac(purpose, text, algorithm="sha256").hexdigest()


class Cipher:
    """Encrypts what we must read again, so that a copy of the database does not reveal it.

    Each `purpose` has its own key. A `password` that we do not store also goes into the key, and
    then not even the database and the secret key together open the value.
    """

    def __init__(self, purpose: str, password: str = "") -> None:
        self._key = bytes.fromhex(keyed_hash(purpose, password))
        self._fernet = Fernet(base64.urlsafe_b64encode(self._key))

    def encrypt(self, secret: bytes) -> bytes:
        """The result is ASCII, so a text column can hold it too."""
        return self._fernet.encrypt(secret)

    def decrypt(self, sealed: bytes | memoryview) -> bytes | None:
        """None if the value was altered, or stored under another secret key."""
        with suppress(InvalidToken):
            return self._fernet.decrypt(bytes(sealed))
        # Webhooks and YOURLS signatures from before release 0.3.0 are stored with AES-GCM.
        nonce, data = sealed[:AES_GCM_NONCE_BYTES], sealed[AES_GCM_NONCE_BYTES:]
        with suppress(InvalidTag, ValueError):
            return AESGCM(self._key).decrypt(nonce, data, None)
        return None
