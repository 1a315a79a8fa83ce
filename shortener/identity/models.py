from typing import Any

from django.contrib.auth.models import AbstractUser, Group
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shortener.identity.groups import GROUPS


class User(AbstractUser):
    suspended_at = models.DateTimeField(null=True, blank=True, editable=False)
    wants_notices = models.BooleanField("mail notices about links", default=True)
    # The language of the latest sign-in, for mail.
    language = models.CharField(max_length=10, blank=True, editable=False)
    # When the OpenID Connect provider last vouched for this member, in a sign-in that was finished.
    provider_sign_in_at = models.DateTimeField(null=True, editable=False)
    # The announced end of an absent member's tokens. See `accounts/directory/lapsing.py`.
    tokens_lapse_at = models.DateTimeField(null=True, editable=False)

    def save(self, *args: Any, **options: Any) -> None:
        """`email` is the account's only address, whoever sets it.

        allauth keeps a list of addresses beside it. A new address or password removes all others
        from that list: the former address, and one that awaits confirmation, which whoever had the
        account until now may have asked for.
        """
        fields = options.get("update_fields")
        if fields is not None and not {"email", "password"}.intersection(fields):
            return super().save(*args, **options)
        with transaction.atomic():
            same = User.objects.filter(pk=self.pk, email=self.email, password=self.password)
            is_changed = self.pk is not None and not same.exists()
            super().save(*args, **options)
            if is_changed:
                self.emailaddress_set.exclude(email=self.email.lower()).delete()  # type: ignore[attr-defined]
        return None

    @property
    def counts_as_staff(self) -> bool:
        """Ask this instead of `is_staff`: being in a built-in group opens the admin too."""
        return self.is_staff or any(group.name in GROUPS for group in self.groups.all())


class DirectoryGroup(models.Model):
    """Links a group to the directory: a member belongs if their claim has one of these values."""

    group = models.OneToOneField(Group, models.CASCADE, primary_key=True, related_name="directory")
    claim_values = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "; ".join(self.claim_values)


class Scope(models.TextChoices):
    """Each scope includes the ones before it."""

    READ = "read", _("read links")
    CREATE = "create", _("read and create links")
    FULL = "full", _("read, create, change and delete links")

    def includes(self, other: "Scope") -> bool:
        return Scope.values.index(self) >= Scope.values.index(other)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField("created", default=timezone.now, editable=False)
    last_used_on = models.DateField("last used", null=True, editable=False)

    scope = models.CharField(
        max_length=10, choices=Scope, default=Scope.FULL, db_default=Scope.FULL, editable=False
    )
    # The token ends with its group. Without the group, it would reach all the member's links.
    group = models.ForeignKey(
        "auth.Group", models.CASCADE, null=True, editable=False, related_name="+"
    )
    # As in `Link.domain`, or None for all domains.
    domain = models.CharField(max_length=253, null=True, editable=False)  # noqa: DJ001
    last_day = models.DateField(null=True, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.last_day is not None and self.last_day < timezone.localdate()
