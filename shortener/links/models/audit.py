from django.conf import settings
from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Who acted, if no account did.
    system = models.CharField(max_length=40, blank=True)
    action = models.CharField(max_length=40)
    link = models.ForeignKey("shortener.Link", models.SET_NULL, null=True, related_name="+")
    subject = models.TextField()
    reason = models.TextField(blank=True)
    link_count = models.PositiveIntegerField("links changed", default=0)
    # What else undo needs to know, such as the rules before and after.
    details = models.JSONField(default=dict)
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")

    class Meta:
        default_permissions = ["view"]
        verbose_name_plural = "audit trail"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    @property
    def who(self) -> str:
        return self.user.get_username() if self.user else self.system or "a deleted account"


class Effect(models.Model):
    """One link that an audit entry changed, and the values that undoing it restores."""

    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="effects", db_index=False)
    link = models.ForeignKey("shortener.Link", models.CASCADE, related_name="effects")

    blocked_at = models.DateTimeField(null=True)
    block_reason = models.TextField()
    review_reason = models.CharField(max_length=10)
    warned_at = models.DateTimeField(null=True)
    approved_at = models.DateTimeField(null=True)
    new_dangers = models.TextField(default="", db_default="")
    site_changed_at = models.DateTimeField(null=True)
    report_weight = models.PositiveIntegerField()
    appealed_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["entry", "link"], name="effect_once")]

    def __str__(self) -> str:
        return f"{self.entry_id} {self.link_id}"
