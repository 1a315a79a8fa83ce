from django.contrib.auth.hashers import PBKDF2PasswordHasher

from shortener.core.concurrency import Semaphore, release_connection

# Each hash keeps a core busy for a good part of a second. More at once would finish no sooner.
_hashing = Semaphore(at_once=2)


class PasswordHasher(PBKDF2PasswordHasher):
    """Django's own hash, computed without holding a database connection."""

    def encode(self, password: str, salt: str, iterations: int | None = None) -> str:
        release_connection()
        with _hashing.hold():
            return super().encode(password, salt, iterations)
