from django.db import models
from django.utils import timezone


class ChangeCounter(models.Model):
    """One row. Its lock makes the order of change numbers the order of commits."""

    number = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.number)


class Change(models.Model):
    """Tells every worker to forget one slug, or all of them when `slug` is empty."""

    number = models.BigIntegerField(primary_key=True)
    slug = models.TextField(blank=True)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.number} {self.slug}"
