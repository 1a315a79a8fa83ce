from django.db import models
from django.utils import timezone

from shortener.identity.models import User
from shortener.links.owners.needs_attention import Trouble


class Notice(models.Model):
    """A member is to be mailed about a link, or has been. It lasts as long as the trouble."""

    link = models.ForeignKey("shortener.Link", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    trouble = models.CharField(max_length=10, choices=Trouble)
    # When to try sending, and the sender's lease. None once sent.
    due_at = models.DateTimeField(null=True, default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["link", "user", "trouble"], name="notice_once")
        ]

    def __str__(self) -> str:
        return self.trouble


class CacheEntry(models.Model):
    """The table of Django's database cache, declared here so that `migrate` creates it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.cache_key
