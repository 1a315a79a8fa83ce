from django.conf import settings
from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Who acted, if no account did.
    system = models.CharField(max_length=40, blank=True)
    action = models.CharField(max_length=40)
    link = models.ForeignKey("shortener.Link", models.SET_NULL, null=True, related_name="+")
    subject = models.TextField()
    reason = models.TextField(blank=True)

    class Meta:
        default_permissions = ["view"]
        verbose_name_plural = "audit trail"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"


class RateCount(models.Model):
    key = models.CharField(max_length=32, primary_key=True)
    count = models.IntegerField()
    # Unix time at which the window ends.
    expires = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return self.key
