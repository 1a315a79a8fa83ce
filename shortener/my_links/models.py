from django.db import models
from django.utils import timezone

from shortener.identity.models import User
from shortener.links.needs_attention import Trouble


class Notice(models.Model):
    """Records that a member must be told, or has been told, about a problem with a link.

    The row stays until the problem ends, so that the member gets only one mail about it.
    """

    link = models.ForeignKey("shortener.Link", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    trouble = models.CharField(max_length=10, choices=Trouble)
    # This becomes None once the mail is in the outbox.
    due_at = models.DateTimeField(null=True, default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["link", "user", "trouble"], name="notice_once")
        ]

    def __str__(self) -> str:
        return self.trouble
