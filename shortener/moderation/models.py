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


class MailedAnswer(models.Model):
    """Records that the owners were mailed about the event that closed an appeal."""

    # Without a constraint, so that a node that is not upgraded yet can still remove the event.
    event = models.OneToOneField(
        "shortener.LinkEvent",
        models.CASCADE,
        primary_key=True,
        db_constraint=False,
        related_name="mailed_answer",
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)


class FeedDraft(models.Model):
    """A new or edited feed that has no effect until a moderator has seen its forecast."""

    # Without a constraint, so that a node that is not upgraded yet can still remove the feed.
    feed = models.ForeignKey(
        "shortener.Feed", models.CASCADE, null=True, db_constraint=False, related_name="+"
    )
    name = models.CharField(max_length=100)
    source = models.CharField(max_length=2000)
    upload = models.CharField(max_length=32, blank=True)
    action = models.CharField(max_length=10)
    refresh_minutes = models.PositiveIntegerField()

    # When to read the list or, once it has been read, when to remove the draft.
    due_at = models.DateTimeField(default=timezone.now)
    forecast = models.JSONField(default=dict)
    problem = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @property
    def is_read(self) -> bool:
        return bool(self.forecast or self.problem)


class FeedPiece(models.Model):
    """A piece of an uploaded list. The pieces of one file share a random `upload`."""

    upload = models.CharField(max_length=32, db_index=True)
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Piece {self.pk}"
