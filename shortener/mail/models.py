from django.db import models
from django.utils import timezone


class QueuedMail(models.Model):
    """One mail to one recipient. The row is deleted when the mail is sent or given up."""

    recipient = models.TextField()
    # The subject and the body, encrypted, because a body may hold a link that resets a password.
    sealed = models.TextField()
    queued_at = models.DateTimeField(default=timezone.now)
    # The time of the next attempt. A process moves it forward before it starts sending, so that no
    # other process sends the same mail.
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"mail {self.pk}"
