from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shortener.links.status import Verdict
from shortener.moderation.places import Place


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
    # What undoing needs besides the effects.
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
    """One link that an audit entry changed, and the facts that the link had before."""

    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="effects", db_index=False)
    link = models.ForeignKey("shortener.Link", models.CASCADE, related_name="effects")

    blocked_at = models.DateTimeField(null=True)
    block_reason = models.TextField()
    review_reason = models.CharField(max_length=10)
    warned_at = models.DateTimeField(null=True)
    approved_at = models.DateTimeField(null=True)
    site_changed_at = models.DateTimeField(null=True)
    report_weight = models.PositiveIntegerField()
    appealed_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["entry", "link"], name="effect_once")]

    def __str__(self) -> str:
        return f"{self.entry_id} {self.link_id}"


class RuleKind(models.TextChoices):
    EVERYTHING = "everything", "every address that no other rule covers"
    DOMAIN = "domain", "domain with its subdomains"
    NETWORK = "network", "IP network"
    PREFIX = "prefix", "URL prefix"


class RuleAction(models.TextChoices):
    BLOCK = "block"
    REVIEW = "review"
    ALLOW = "allow"


class Rule(models.Model):
    """Made by `targets.rule_for`, and stored only by the functions in `rules`."""

    target = models.TextField(unique=True)
    kind = models.CharField("covers", max_length=10, choices=RuleKind)
    action = models.CharField(max_length=10, choices=RuleAction)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField("created", default=timezone.now)

    # The target in the terms of `places`. A check finds the rule by its anchor.
    anchor = models.CharField(max_length=260, db_index=True)
    host = models.CharField(max_length=260)
    port = models.PositiveIntegerField(null=True)
    resource = models.TextField()

    class Meta:
        default_permissions = ["add", "delete", "view"]

    def __str__(self) -> str:
        return f"{self.action} {self.target}"

    def covers(self, place: Place) -> bool:
        if self.kind != RuleKind.PREFIX:
            return place.host.startswith(self.host)
        return (
            place.bare_host == self.host
            and self.port in (None, place.port)
            and place.resource.startswith(self.resource)
        )

    @property
    def specificity(self) -> tuple[int, int, int]:
        return len(self.resource), self.port or 0, len(self.host)


class Feed(models.Model):
    name = models.CharField(max_length=100, unique=True)
    source = models.CharField("URL or file", max_length=2000)
    action = models.CharField(max_length=10, choices=Verdict, default=Verdict.BLOCK)
    refresh_minutes = models.PositiveIntegerField("minutes between refreshes", default=60)

    # When to refresh next, and the lease of the process that does.
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    refreshed_at = models.DateTimeField("last good refresh", null=True, editable=False)
    entry_count = models.PositiveIntegerField("entries", default=0, editable=False)
    skipped_count = models.PositiveIntegerField("lines skipped", default=0, editable=False)
    problem = models.TextField(blank=True, editable=False)
    may_shrink = models.BooleanField(default=False, editable=False)
    # Of the list that has been applied in full; empty while one is being applied.
    digest = models.CharField(max_length=32, blank=True, editable=False)

    def __str__(self) -> str:
        return self.name


class FeedEntry(models.Model):
    pk = models.CompositePrimaryKey("key", "feed_id")
    # A host key for a host with its subdomains, or a page key.
    key = models.CharField(max_length=260)
    # The first word of a key that has several. A check finds such an entry by it.
    anchor = models.CharField(max_length=32, null=True)  # noqa: DJ001
    feed = models.ForeignKey(Feed, models.DO_NOTHING, db_constraint=False, related_name="entries")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["anchor"], name="feed_anchor", condition=models.Q(anchor__isnull=False)
            )
        ]

    def __str__(self) -> str:
        return self.key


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


class WaveMode(models.TextChoices):
    OPEN = "open", "work at once"
    PREVIEW = "preview", "show the preview first"
    REVIEW = "review", "wait for review"


class Controls(models.Model):
    """One row: what moderators can switch without a restart."""

    mode = models.CharField(max_length=10, choices=WaveMode, default=WaveMode.OPEN)
    switched_at = models.DateTimeField(null=True)
    switched_by_surge = models.BooleanField(default=False)
    surge_limit = models.PositiveIntegerField(null=True)
    # Moderators have been mailed about everything up to this time.
    mailed_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mode

    @classmethod
    def current(cls) -> "Controls":
        return cls.objects.get_or_create(pk=1)[0]


class RateCount(models.Model):
    key = models.CharField(max_length=32, primary_key=True)
    count = models.IntegerField()
    # Unix time at which the window ends.
    expires = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return self.key
