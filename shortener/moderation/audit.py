"""The audit trail: who did what, when and why."""

from shortener.accounts.actors import Actor
from shortener.links.models import Link
from shortener.moderation.models import AuditEntry


def record(
    by: Actor, action: str, *, link: Link | None = None, subject: str = "", reason: str = ""
) -> AuditEntry:
    return AuditEntry.objects.create(
        user=by.user,
        system="anonymous" if by.is_anonymous else by.system,
        action=action,
        link=link,
        subject=subject or (link.slug if link else ""),
        reason=reason,
    )
