"""What a moderator can decide about links.

Each function returns its audit entry, or None if it changed nothing.
"""

from datetime import datetime
from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.database.bulk import any_of
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.models import AuditEntry, Link, ReviewReason, Stop, links_by_id
from shortener.links.status import Status, having_status
from shortener.links.writing import end_postponements, writing_links
from shortener.moderation import verdicts
from shortener.screening.models import Verdict
from shortener.tracing.browser_queue import ask_for_browser

Links = QuerySet[Link]


def approve(
    links: Links,
    *,
    by: Actor,
    reason: str = "",
    seen_at: datetime | None = None,
    singly: bool = False,
    warn: bool = False,
) -> AuditEntry | None:
    """Let links work, with a warning if `warn`, and take them out of the queue.

    A link that changed after `seen_at`, when the moderator loaded the page, is left alone.
    So is an imported link that once had a password, unless it is approved `singly`: approving
    it shows its destination to everyone.
    """
    now = timezone.now()
    seen_at = seen_at or now
    unfit = [ReviewReason.REPAIR] if singly else [ReviewReason.REPAIR, ReviewReason.PASSWORD]
    fit = unchanged_since(links, seen_at).filter(deleted_at=None, blocked_at=None)
    fit = fit.exclude(url="", reserved=False)
    fit = fit.exclude(Q(review_reason__in=unfit) | Q(rule_verdict=Verdict.BLOCK))
    return _decide(
        fit.exclude(overtaken(seen_at)),
        by,
        "warn" if warn else "approve",
        reason,
        now,
        approved_at=now,
        new_dangers="",
        warned_at=now if warn else None,
        review_reason="",
        site_changed_at=None,
        report_weight=0,
    )


def unchanged_since(links: Links, moment: datetime) -> Links:
    return links.exclude(revised_at__gt=moment).exclude(site_changed_at__gt=moment)


def overtaken(seen_at: datetime) -> Q:
    """Links with a warning, block or report that a page loaded at `seen_at` could not show."""
    return Q(warned_at__gt=seen_at) | Q(blocked_at__gt=seen_at) | Q(reported_at__gt=seen_at)


def block(links: Links, *, by: Actor, reason: str = "") -> AuditEntry | None:
    """A link that is blocked already is blocked again, so that undoing the first block keeps it."""
    now = timezone.now()
    return _decide(links, by, "block", reason, now, **_blocking(now, reason))


def _blocking(now: datetime, reason: str) -> dict[str, Any]:
    return {
        "blocked_at": now,
        "block_reason": audit.clean_reason(reason),
        "appealed_at": Case(When(having_status(Status.BLOCKED, now), then=F("appealed_at"))),
    }


def unblock(links: Links, *, by: Actor, reason: str = "", answer: str = "") -> AuditEntry | None:
    """Lift manual blocks, and those that links kept from an earlier destination.

    The owners read the `answer` to an appeal, but never the `reason`.
    """
    reason, answer = audit.clean_reason(reason), audit.clean_reason(answer)
    with writing_links(by, "unblock", alone=True) as writer:
        former = Stop.objects.filter(link__in=links, former=True)
        edited = sorted(set(former.values_list("link", flat=True)))
        details = {"former": verdicts.former_addresses(edited), "answer": answer}
        ids = writer.lock(links.filter(Q(blocked_at__isnull=False) | Q(pk__in=any_of(edited))))
        if not ids:
            return None
        entry = audit.record(by, "unblock", reason=reason, affecting=ids, details=details)
        Stop.objects.filter(link__in=any_of(edited), former=True).delete()
        verdicts.store_verdicts(writer, verdicts.changed_verdicts(edited))
        unsettled = Case(When(rule_verdict=Verdict.BLOCK, then=F("appealed_at")))
        writer.update(links_by_id(ids), blocked_at=None, block_reason="", appealed_at=unsettled)
    return entry


def reject_appeal(
    links: Links, *, by: Actor, reason: str = "", answer: str = ""
) -> AuditEntry | None:
    appealed, now = links.exclude(appealed_at=None), timezone.now()
    details = {"answer": audit.clean_reason(answer)}
    return _decide(appealed, by, "reject-appeal", reason, now, details=details, appealed_at=None)


def hold_since(moment: datetime, *, by: Actor, reason: str = "") -> AuditEntry | None:
    """Send anonymous links to review, except those that a moderator has approved."""
    wave = Link.objects.filter(made_anonymously=True, created_at__gte=moment)
    wave = wave.filter(review_reason="", approved_at=None, deleted_at=None)
    subject = f"anonymous links since {timezone.localtime(moment):%Y-%m-%d %H:%M}"
    now = timezone.now()
    return _decide(wave, by, "hold", reason, now, subject=subject, review_reason=ReviewReason.HELD)


def force_trace(links: Links, *, by: Actor, reason: str = "") -> AuditEntry | None:
    now = timezone.now()
    traceable = links.filter(deleted_at=None).exclude(url="")
    with writing_links(by, "trace") as writer:
        ask_for_browser(writer.lock(traceable), urgently=True)
        end_postponements(traceable, now)
        return _decide(traceable, by, "trace", reason, now, may_trace=True, trace_due_at=now)


def require_authority_over(user: User, by: Actor) -> None:
    """Refuse unless `by` may begin or end a suspension of `user`."""
    if by.user == user:
        raise Refusal("forbidden", "You cannot suspend or reinstate yourself.", status=403)
    if user.counts_as_staff and not (by.system or (by.user and by.user.is_superuser)):
        message = "Only an administrator can suspend or reinstate staff."
        raise Refusal("forbidden", message, status=403)


def suspend(user: User, *, by: Actor, reason: str = "", block_links: bool = False) -> AuditEntry:
    require_authority_over(user, by)
    now = timezone.now()
    reason = audit.clean_reason(reason)
    with writing_links(by, "suspend") as writer:
        User.objects.filter(pk=user.pk, suspended_at=None).update(suspended_at=now)
        theirs = Link.objects.filter(Q(owner=user) | Q(creator=user, owner=None))
        ids = writer.lock(theirs) if block_links else []
        # The account is recorded by number, so that its name does not outlive it.
        subject, details = f"account {user.pk}", {"account": user.pk}
        entry = audit.record(
            by, "suspend", subject=subject, reason=reason, affecting=ids, at=now, details=details
        )
        writer.update(links_by_id(ids), **_blocking(now, reason))
    return entry


def _decide(
    links: Links,
    by: Actor,
    action: str,
    reason: str,
    at: datetime,
    subject: str = "",
    details: dict[str, str] | None = None,
    **values: Any,
) -> AuditEntry | None:
    reason = audit.clean_reason(reason)
    with writing_links(by, action) as writer:
        if not (ids := writer.lock(links)):
            return None
        entry = audit.record(
            by, action, subject=subject, reason=reason, affecting=ids, at=at, details=details or {}
        )
        writer.update(links_by_id(ids), **values)
    return entry
