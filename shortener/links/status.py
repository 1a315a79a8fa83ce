"""A link's status. Each cause is stored separately, so that undoing one leaves the others.

The rule is written twice, for one link and for a query. A test checks that the two agree.
"""

from datetime import datetime
from typing import Protocol

from django.db.models import Q, TextChoices
from django.utils.translation import gettext_lazy as _

from shortener.screening.models import Verdict

UNAPPROVED_DANGER = ~Q(dangers="") & (Q(approved_at=None) | ~Q(new_dangers=""))


class Status(TextChoices):
    """In order of precedence."""

    DELETED = "deleted", _("deleted")
    BLOCKED = "blocked", _("blocked")
    EXPIRED = "expired", _("expired")
    PENDING = "pending", _("pending")
    SCHEDULED = "scheduled", _("scheduled")
    WARNED = "warned", _("warned")
    ACTIVE = "active", _("active")


class StatusFields(Protocol):
    deleted_at: datetime | None
    blocked_at: datetime | None
    rule_verdict: str
    expires_at: datetime | None
    visits_left: int | None
    review_reason: str
    reserved: bool
    starts_at: datetime | None
    warned_at: datetime | None
    dangers: str
    new_dangers: str
    approved_at: datetime | None


def is_scheduled(link: StatusFields, now: datetime) -> bool:
    return bool(link.reserved or (link.starts_at and link.starts_at > now))


def status_of(link: StatusFields, now: datetime) -> Status:
    if link.deleted_at:
        return Status.DELETED
    if link.blocked_at or link.rule_verdict == Verdict.BLOCK:
        return Status.BLOCKED
    if (link.expires_at and link.expires_at <= now) or link.visits_left == 0:
        return Status.EXPIRED
    if link.review_reason or (link.rule_verdict == Verdict.REVIEW and not link.approved_at):
        return Status.PENDING
    if is_scheduled(link, now):
        return Status.SCHEDULED
    if link.warned_at or (link.dangers and (link.new_dangers or not link.approved_at)):
        return Status.WARNED
    return Status.ACTIVE


def having_status(status: str, now: datetime) -> Q:
    causes = {
        Status.DELETED: Q(deleted_at__isnull=False),
        Status.BLOCKED: Q(blocked_at__isnull=False) | Q(rule_verdict=Verdict.BLOCK),
        Status.EXPIRED: Q(expires_at__lte=now) | Q(visits_left=0),
        Status.PENDING: ~Q(review_reason="") | Q(rule_verdict=Verdict.REVIEW, approved_at=None),
        Status.SCHEDULED: Q(reserved=True) | Q(starts_at__gt=now),
        Status.WARNED: Q(warned_at__isnull=False) | UNAPPROVED_DANGER,
    }
    no_stronger_cause = Q()
    for candidate, cause in causes.items():
        if candidate == status:
            return no_stronger_cause & cause
        no_stronger_cause &= ~cause
    return no_stronger_cause
