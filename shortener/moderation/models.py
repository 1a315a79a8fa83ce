from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class ReportReason(models.TextChoices):
    PHISHING = "phishing", _("Phishing: it asks for passwords or payments under a false name")
    MALWARE = "malware", _("Malware: it installs or downloads something harmful")
    SPAM = "spam", _("Spam: it was sent to many people unasked")
    OTHER = "other", _("Something else")


class Report(models.Model):
    """A report or an appeal. Nothing in it tells who sent it, unless they wrote that."""

    APPEAL = "appeal"

    links = models.ManyToManyField("shortener.Link", related_name="reports")
    reason = models.CharField(max_length=10)
    details = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ["view"]

    def __str__(self) -> str:
        return f"{self.reason} {self.pk}"
