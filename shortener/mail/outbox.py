"""Django's mail backend here. It only stores mail, so no page depends on the mail server."""

import json
from collections.abc import Sequence

from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend

from shortener.core.encryption import Cipher
from shortener.mail.models import QueuedMail


class Outbox(BaseEmailBackend):
    """Takes plain-text mail. It is queued in the caller's transaction, if there is one."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        QueuedMail.objects.bulk_create(
            QueuedMail(recipient=recipient, sealed=_seal(message))
            for message in email_messages
            for recipient in message.recipients()
        )
        return len(email_messages)


def unseal(mail: QueuedMail) -> EmailMessage | None:
    """None if the mail was queued under another secret key."""
    if (text := cipher().decrypt(mail.sealed.encode())) is None:
        return None
    subject, body = json.loads(text)
    return EmailMessage(subject, body, to=[mail.recipient])


def _seal(message: EmailMessage) -> str:
    text = json.dumps([str(message.subject), str(message.body)])
    return cipher().encrypt(text.encode()).decode()


def cipher() -> Cipher:
    return Cipher("outbox")
