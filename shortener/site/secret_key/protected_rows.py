"""The rows that only the secret key can read.

They show whether a key fits a database that has no record of its own, and what a lost key costs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from allauth.mfa.models import Authenticator
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core import signing
from django.db.models import Model

from shortener.accounts.sign_in import factor_secrets
from shortener.api.yourls import signatures
from shortener.api.yourls.models import YourlsSignature
from shortener.core.encryption import Cipher
from shortener.database.migration_lock import has_table
from shortener.mail import outbox
from shortener.mail.models import QueuedMail
from shortener.webhooks import receivers
from shortener.webhooks.models import Webhook


@dataclass(frozen=True)
class Protected:
    name: str
    model: type[Model]
    column: str
    # It returns None for a value that needs no key.
    opens: Callable[[Any], bool | None]
    consequence: str
    # The column that tells the operator whom or what a row belongs to.
    named_by: str | None = None

    def try_key(self) -> Iterator[tuple[Any, bool]]:
        """Each row's id, and whether our key opens it. The database may be of any release."""
        if has_table(self.model):
            for pk, value in self.model._base_manager.values_list("pk", self.column).iterator():
                if (opens := self.opens(value)) is not None:
                    yield pk, opens


def _session_opens(data: str) -> bool:
    try:
        signing.loads(data, salt=SessionStore().key_salt)
    except signing.BadSignature:
        return False
    return True


def _opens(cipher: Cipher, sealed: bytes) -> bool | None:
    return cipher.decrypt(sealed) is not None if sealed else None


PROTECTED = [
    Protected("Sessions", Session, "session_data", _session_opens, "Everyone signs in again."),
    Protected(
        "Second factors and sets of recovery codes",
        Authenticator,
        "data",
        factor_secrets.opens,
        "These accounts sign in without one until they set it up again.",
        named_by="user__username",
    ),
    Protected(
        "YOURLS signatures",
        YourlsSignature,
        "sealed",
        lambda sealed: _opens(signatures.cipher(), sealed),
        "These accounts must register theirs again.",
        named_by="user__username",
    ),
    Protected(
        "Webhooks",
        Webhook,
        "sealed_key",
        lambda sealed: _opens(receivers.cipher(), sealed),
        "Add them again.",
        named_by="origin",
    ),
    Protected(
        "Queued mails",
        QueuedMail,
        "sealed",
        lambda sealed: _opens(outbox.cipher(), sealed.encode()),
        "They are never sent.",
    ),
]
