from django.conf import settings
from django.db import models
from django.utils import timezone

import urlcore
from shortener.links.status import Status, Verdict, status_of
from shortener.site import addresses


class ReviewReason(models.TextChoices):
    NEW = "new", "New anonymous link"
    REPAIR = "repair", "Imported with an address that needs repair"
    PASSWORD = "password", "Had a password before it was imported"


class Link(models.Model):
    """Written only by the functions in `shortener.links` and `shortener.moderation`."""

    slug = models.TextField()
    folded_slug = models.TextField(editable=False)
    # None on an imported slug that looks like an earlier one, which holds the claim for both.
    claim = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001

    url = models.TextField("destination")
    # PostgreSQL cannot index a long address, so these stand in for it.
    url_hash = models.CharField(max_length=32, editable=False)
    site = models.CharField(max_length=255, editable=False)
    reversed_host = models.CharField(max_length=260, editable=False)
    # What was entered, where that differs from `url`.
    typed = models.TextField(blank=True, editable=False)

    title = models.TextField(blank=True)
    preview_first = models.BooleanField("always show the preview first", default=False)
    max_visits = models.PositiveIntegerField("visit limit", null=True, blank=True)

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="links",
        db_index=False,
    )
    group = models.ForeignKey(
        "auth.Group", models.SET_NULL, null=True, blank=True, related_name="links", db_index=False
    )
    made_anonymously = models.BooleanField(default=False, editable=False)

    created_at = models.DateTimeField("created", default=timezone.now, editable=False)
    edited_at = models.DateTimeField(null=True, editable=False)
    destination_changed_at = models.DateTimeField(null=True, editable=False)

    may_trace = models.BooleanField("follow its redirects in the background", default=True)
    # When to trace next, and the tracer's lease. None means never.
    trace_due_at = models.DateTimeField(null=True, editable=False)
    # Set when a trace ends at another site than before; an approval clears it.
    site_changed_at = models.DateTimeField(null=True, editable=False)

    # The facts behind `status`.
    deleted_at = models.DateTimeField(null=True, editable=False)
    blocked_at = models.DateTimeField(null=True, editable=False)
    block_reason = models.TextField(blank=True, editable=False)
    rule_verdict = models.CharField(max_length=10, choices=Verdict, blank=True, editable=False)
    expires_at = models.DateTimeField("expires", null=True, blank=True)
    visits_left = models.PositiveIntegerField(null=True, editable=False)
    review_reason = models.CharField(
        max_length=10, choices=ReviewReason, blank=True, editable=False
    )
    warned_at = models.DateTimeField(null=True, editable=False)
    # Each danger finding on the way as "code:host", separated by spaces.
    dangers = models.TextField(blank=True, editable=False)
    approved_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        permissions = [("moderate_link", "Can approve, warn and block links")]
        constraints = [
            models.UniqueConstraint(fields=["slug"], name="link_slug"),
            models.UniqueConstraint(fields=["claim"], name="link_claim"),
        ]
        indexes = [
            models.Index(fields=["folded_slug"], name="link_folded_slug"),
            models.Index(fields=["url_hash"], name="link_url_hash"),
            models.Index(fields=["site"], name="link_site"),
            models.Index(
                fields=["reversed_host"], name="link_host", opclasses=["varchar_pattern_ops"]
            ),
            models.Index(fields=["trace_due_at"], name="link_trace_due"),
            models.Index(fields=["owner", "created_at", "id"], name="link_owner"),
            models.Index(
                fields=["group", "created_at", "id"],
                name="link_group",
                condition=models.Q(group__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    @property
    def status(self) -> Status:
        return status_of(self, timezone.now())

    @property
    def is_open(self) -> bool:
        """Whether a visitor may see the destination and go there."""
        return self.status in (Status.ACTIVE, Status.WARNED)

    @property
    def destination(self) -> urlcore.Url | None:
        """None while an imported link awaits repair."""
        return urlcore.parse(self.url) if self.url else None

    @property
    def short_url(self) -> str:
        return addresses.short_url(self.slug)

    @property
    def preview_url(self) -> str:
        return f"{self.short_url}+"


class Tag(models.Model):
    link = models.ForeignKey(Link, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["link", "name"], name="tag_once")]
        indexes = [models.Index(fields=["name", "link"], name="tag_name")]

    def __str__(self) -> str:
        return self.name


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
