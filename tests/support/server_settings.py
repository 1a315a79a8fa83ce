"""The product's settings as the servers and commands that tests start see them."""

import atexit
import gc

from shortener.site.settings import *  # noqa: F403

# The real hasher is slow on purpose. It stays in the list to read hashes from real installations.
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]

# A short-lived process spends a quarter of its time looking for garbage among the modules that it
# imports, once while it starts and again while it exits.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
