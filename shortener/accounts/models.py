from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    suspended_at = models.DateTimeField(null=True, blank=True, editable=False)
    wants_notices = models.BooleanField("mail notices about links", default=True)
    # The language of the latest sign-in, for mail.
    language = models.CharField(max_length=10, blank=True, editable=False)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField("created", default=timezone.now, editable=False)
    last_used_on = models.DateField("last used", null=True, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class ManageKey(models.Model):
    """The secret in a manage link. The row outlives a claim, so that no second one is issued."""

    link = models.OneToOneField(
        "shortener.Link", models.CASCADE, primary_key=True, related_name="manage_key"
    )
    digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001

    def __str__(self) -> str:
        return str(self.pk)


class Trouble(models.TextChoices):
    BLOCKED = "blocked", _("blocked")
    WARNED = "warned", _("warned")
    DEAD = "dead", _("page gone")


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
