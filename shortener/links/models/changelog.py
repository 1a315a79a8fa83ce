from django.db import models
from django.utils import timezone

from shortener.links.domains.models import MAIN


class ChangeCounter(models.Model):
    """One row. Its lock makes the order of change numbers the order of commits."""

    number = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.number)


class Change(models.Model):
    """Tells every worker to forget one link. Without a slug: all links, and the domains too."""

    number = models.BigIntegerField(primary_key=True)
    slug = models.TextField(blank=True)
    domain = models.TextField(default=MAIN, db_default=MAIN)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.number} {self.slug}"
