from django.db import models
from django.utils import timezone

from shortener.screening.address_keys import AddressKey


class Verdict(models.TextChoices):
    """What all rules and feeds together say about a link."""

    REVIEW = "review"
    BLOCK = "block"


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

    def covers(self, address: AddressKey) -> bool:
        if self.kind != RuleKind.PREFIX:
            return address.host.startswith(self.host)
        return (
            address.bare_host == self.host
            and self.port in (None, address.port)
            and address.resource.startswith(self.resource)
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


class RateCount(models.Model):
    key = models.CharField(max_length=32, primary_key=True)
    count = models.IntegerField()
    # Unix time at which the window ends.
    expires = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return self.key
