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
    """A moderator's rule that blocks, allows or sends to review the addresses that it covers.

    Build one with `moderation.targets.rule_for`, and save it only through `moderation.rules`, which
    also applies it to existing links.
    """

    target = models.TextField(unique=True)
    kind = models.CharField("covers", max_length=10, choices=RuleKind)
    action = models.CharField(max_length=10, choices=RuleAction)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField("created", default=timezone.now)

    # These fields hold the target as keys (see `address_keys`). A check looks rules up by `anchor`,
    # which is one of the keys that `anchors` gives, and then asks `covers`.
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
            and (address.resource.startswith(self.resource) or self._has_parameters(address))
        )

    def _has_parameters(self, address: AddressKey) -> bool:
        """Whether the address has the rule's path, and its parameters in any order.

        An allow rule stays exact, or a parameter put in front could override the one it names.
        """
        path, _mark, query = self.resource.partition("?")
        their_path, _mark, their_query = address.resource.partition("?")
        if not query or path != their_path or self.action == RuleAction.ALLOW:
            return False
        *whole, last = query.split("&")
        theirs = their_query.split("&")
        return {*whole} <= {*theirs, ""} and any(each.startswith(last) for each in theirs)

    @property
    def specificity(self) -> tuple[int, int, int]:
        return len(self.resource), self.port or 0, len(self.host)


class Feed(models.Model):
    name = models.CharField(max_length=100, unique=True)
    source = models.CharField("URL or file", max_length=2000)
    # Set if the list was uploaded (see `moderation.feed_uploads`). `source` is then only a label.
    upload = models.CharField(max_length=32, default="", db_default="", editable=False)
    action = models.CharField(max_length=10, choices=Verdict, default=Verdict.BLOCK)
    refresh_minutes = models.PositiveIntegerField("minutes between refreshes", default=60)

    # The time of the next refresh. A process that starts one moves this forward first, so that no
    # other process refreshes the feed at the same time.
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    refreshed_at = models.DateTimeField("last good refresh", null=True, editable=False)
    entry_count = models.PositiveIntegerField("entries", default=0, editable=False)
    skipped_count = models.PositiveIntegerField("lines skipped", default=0, editable=False)
    problem = models.TextField(blank=True, editable=False)
    may_shrink = models.BooleanField(default=False, editable=False)
    # A hash of the last list that was applied in full. It is empty while a list is being applied.
    digest = models.CharField(max_length=32, blank=True, editable=False)

    def __str__(self) -> str:
        return self.name


class FeedEntry(models.Model):
    pk = models.CompositePrimaryKey("key", "feed_id")
    # Either a `host_key`, which covers a host with its subdomains, or an `AddressKey.page_key`.
    key = models.CharField(max_length=260)
    # If `key` has several words (a page with several parameters), this is the first. A check looks
    # the entry up by it.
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
