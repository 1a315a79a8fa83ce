"""Taking back one audit entry as a whole. What was decided about a link since then stays."""

from typing import Any

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Greatest

from shortener.core.refusals import Refusal
from shortener.database.bulk import any_of
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.models import AuditEntry, Effect, Link, ReviewReason, links_by_id
from shortener.links.writing import LinkWriter, writing_links
from shortener.moderation import rules, verdicts
from shortener.moderation.decisions import require_authority_over
from shortener.screening.models import Verdict

RULE_ACTIONS = {"add-rule", "remove-rule"}
# For each kind of decision, the kinds that overwrite the same fields of a link.
_SUPERSEDED_BY = {
    **dict.fromkeys(["block", "suspend", "unblock"], ("block", "suspend", "unblock")),
    **dict.fromkeys(["approve", "warn"], ("approve", "warn")),
    "hold": ("approve", "warn", "hold"),
    "reject-appeal": ("reject-appeal", "unblock"),
}
LINK_ACTIONS = set(_SUPERSEDED_BY)


def can_undo(entry: AuditEntry) -> bool:
    return entry.action in RULE_ACTIONS | LINK_ACTIONS and not hasattr(entry, "undone_by")


def links_concerned(entry: AuditEntry) -> QuerySet[Link]:
    """The links that `entry` was about, also those that its rules cover but did not change."""
    if entry.action not in RULE_ACTIONS:
        return Link.objects.filter(effects__entry=entry)
    covered = rules.links_covered(entry.details["before"] | entry.details["after"])
    return links_by_id(covered.union(entry.effects.values_list("link", flat=True)))


def blocked_by_suspension(user: User) -> list[int]:
    effects = Effect.objects.filter(entry__in=_suspensions(user))
    return list(effects.values_list("link", flat=True))


def undo(entry: AuditEntry, *, by: Actor) -> AuditEntry:
    with writing_links(by, "undo", alone=True) as writer:
        return _undo(writer, AuditEntry.objects.get(pk=entry.pk))


def reinstate(user: User, *, by: Actor) -> int:
    """End a suspension and free the links that it alone blocked. Returns how many."""
    require_authority_over(user, by)
    with writing_links(by, "reinstate", alone=True) as writer:
        undoings = [_undo(writer, entry) for entry in _suspensions(user)]
        if User.objects.filter(pk=user.pk).exclude(suspended_at=None).update(suspended_at=None):
            audit.record(by, "reinstate", subject=f"account {user.pk}")
        freed = Link.objects.filter(effects__entry__in=undoings, blocked_at=None)
        return freed.exclude(rule_verdict=Verdict.BLOCK).values("pk").distinct().count()


def _undo(writer: LinkWriter, entry: AuditEntry) -> AuditEntry:
    if not can_undo(entry):
        raise Refusal("cannot-undo", "This has been undone already, or cannot be.", status=409)
    if entry.action in RULE_ACTIONS:
        return rules.undo_rules(writer, entry)
    if entry.action == "suspend":
        for user in User.objects.filter(pk=entry.details["account"]):
            require_authority_over(user, writer.by)
            _end_suspension(user, entry)
    latest = links_by_id(_pass_on(entry))
    untouched, values = _reversal(entry, "pk")
    if entry.action == "unblock":
        latest = latest.filter(effects__entry=entry, effects__blocked_at__isnull=False)
    ids = writer.lock(latest.filter(untouched))
    changed = verdicts.changed_verdicts(verdicts.restore_former(entry.details.get("former", [])))
    undoing = audit.record(
        writer.by, "undo", subject=str(entry), affecting={*ids, *changed}, undoes=entry
    )
    writer.update(links_by_id(ids), **values)
    verdicts.store_verdicts(writer, changed, entry)
    if entry.action in ("approve", "warn"):
        # What an allow rule has lifted since must not come back with the approval's end.
        verdicts.store_verdicts(writer, verdicts.changed_verdicts(ids))
    freed = links_by_id(ids).filter(blocked_at=None).exclude(rule_verdict=Verdict.BLOCK)
    writer.update(freed.exclude(appealed_at=None), appealed_at=None)
    return undoing


def _suspensions(user: User) -> QuerySet[AuditEntry]:
    standing = AuditEntry.objects.filter(action="suspend", undone_by=None)
    return standing.filter(details__account=user.pk).order_by("pk")


def _end_suspension(user: User, entry: AuditEntry) -> None:
    """Another suspension of the same account stays in force."""
    other = _suspensions(user).exclude(pk=entry.pk).first()
    account = User.objects.filter(pk=user.pk, suspended_at=entry.at)
    account.update(suspended_at=other.at if other else None)


def _pass_on(entry: AuditEntry) -> list[int]:
    """Return the ids of the links on which no later decision has overridden `entry`.

    The other links stay as they are. Their later decision takes over the values from before
    `entry`, so that undoing that one too does not bring `entry` back.
    """
    later = Effect.objects.filter(
        link=OuterRef("link"),
        entry__gt=entry.pk,
        entry__action__in=_SUPERSEDED_BY[entry.action],
        entry__undone_by=None,
    )
    following = Subquery(later.order_by("entry_id").values("pk")[:1])
    heirs = dict(entry.effects.annotate(heir=following).values_list("link", "heir"))
    untouched, values = _reversal(entry, "link")
    inheriting = any_of([heir for heir in heirs.values() if heir])
    Effect.objects.filter(untouched, pk__in=inheriting).update(**values)
    return [link for link, heir in heirs.items() if not heir]


def _reversal(entry: AuditEntry, link_id: str) -> tuple[Q, dict[str, Any]]:
    """Which rows are still as `entry` left them, and the values that they get back.

    The rows are links or effects, and `link_id` names their field that identifies the link.
    """

    def before(name: str) -> Subquery:
        return Subquery(entry.effects.filter(link=OuterRef(link_id)).values(name))

    if entry.action in ("block", "suspend"):
        return Q(blocked_at=entry.at), {f: before(f) for f in ("blocked_at", "block_reason")}
    if entry.action == "unblock":
        values = ("blocked_at", "block_reason", "appealed_at")
        return Q(blocked_at=None), {name: before(name) for name in values}
    if entry.action == "reject-appeal":
        return Q(appealed_at=None), {"appealed_at": before("appealed_at")}
    if entry.action == "hold":
        return Q(review_reason=ReviewReason.HELD), {"review_reason": ""}
    # An approval that has lapsed since must not bring an older one back.
    return Q(approved_at=entry.at) | Q(approved_at=None), {
        "approved_at": Case(When(approved_at=entry.at, then=before("approved_at"))),
        "new_dangers": Case(
            When(approved_at=entry.at, then=before("new_dangers")), default=F("new_dangers")
        ),
        "warned_at": before("warned_at"),
        "review_reason": Case(
            When(review_reason="", then=before("review_reason")), default=F("review_reason")
        ),
        "site_changed_at": Coalesce("site_changed_at", before("site_changed_at")),
        "report_weight": Greatest("report_weight", before("report_weight")),
    }
