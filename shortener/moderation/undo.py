"""Taking back one audit entry as a whole. What was decided about a link since then stays."""

from typing import Any

from django.db import transaction
from django.db.models import Case, F, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce, Greatest

from shortener.accounts.actors import Actor
from shortener.accounts.models import User
from shortener.links.bulk import listed
from shortener.links.changelog import announce_all
from shortener.links.models import Link, ReviewReason, locked_ids
from shortener.links.refusals import Refusal
from shortener.moderation import audit, rules
from shortener.moderation.models import AuditEntry
from shortener.site.locks import Lock, hold

RULE_ACTIONS = {"add-rule", "remove-rule"}
LINK_ACTIONS = {"approve", "warn", "block", "unblock", "reject-appeal", "hold", "suspend"}


def can_undo(entry: AuditEntry) -> bool:
    return entry.action in RULE_ACTIONS | LINK_ACTIONS and not hasattr(entry, "undone_by")


@transaction.atomic
def undo(entry: AuditEntry, *, by: Actor) -> AuditEntry:
    hold(Lock.RULES)
    if not can_undo(entry := AuditEntry.objects.get(pk=entry.pk)):
        raise Refusal("cannot-undo", "This has been undone already, or cannot be.", status=409)
    if entry.action in RULE_ACTIONS:
        return rules.undo_rules(entry, by=by)
    if entry.action == "suspend":
        account = User.objects.filter(pk=entry.details["account"], suspended_at=entry.at)
        account.update(suspended_at=None)
    untouched, facts = _way_back(entry)
    ids = locked_ids(Link.objects.filter(untouched, effects__entry=entry))
    undoing = audit.record(by, "undo", subject=str(entry), affecting=ids, undoes=entry)
    Link.objects.filter(pk__in=listed(ids)).update(**facts)
    announce_all()
    return undoing


@transaction.atomic
def reinstate(user: User, *, by: Actor) -> int:
    """End a suspension and free the links that were blocked with it. Returns how many."""
    hold(Lock.RULES)
    entries = AuditEntry.objects.filter(action="suspend", details__account=user.pk, undone_by=None)
    freed = sum(undo(entry, by=by).link_count for entry in entries)
    if User.objects.filter(pk=user.pk).exclude(suspended_at=None).update(suspended_at=None):
        audit.record(by, "reinstate", subject=f"account {user.pk}")
    return freed


def _way_back(entry: AuditEntry) -> tuple[Q, dict[str, Any]]:
    """Which links are still as `entry` left them, and the facts that they get back."""

    def before(fact: str) -> Subquery:
        return Subquery(entry.effects.filter(link=OuterRef("pk")).values(fact))

    if entry.action in ("block", "suspend"):
        return Q(blocked_at=entry.at), {"blocked_at": None, "block_reason": ""}
    if entry.action == "unblock":
        facts = ("blocked_at", "block_reason", "appealed_at")
        return Q(blocked_at=None), {fact: before(fact) for fact in facts}
    if entry.action == "reject-appeal":
        return Q(appealed_at=None), {"appealed_at": before("appealed_at")}
    if entry.action == "hold":
        return Q(review_reason=ReviewReason.HELD), {"review_reason": ""}
    # An approval that has lapsed since must not bring an older one back.
    return Q(approved_at=entry.at) | Q(approved_at=None), {
        "approved_at": Case(When(approved_at=entry.at, then=before("approved_at"))),
        "warned_at": before("warned_at"),
        "review_reason": Case(
            When(review_reason="", then=before("review_reason")), default=F("review_reason")
        ),
        "site_changed_at": Coalesce("site_changed_at", before("site_changed_at")),
        "report_weight": Greatest("report_weight", before("report_weight")),
    }
