"""What a moderator can decide about links. Each function returns how many it changed."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from shortener.accounts.actors import Actor
from shortener.links.changelog import announce_all
from shortener.links.models import Link
from shortener.links.options import clean_line
from shortener.moderation import audit

MAX_REASON_LENGTH = 500


def block(links: QuerySet[Link], *, by: Actor, reason: str = "") -> int:
    reason = clean_line(reason, "reason", MAX_REASON_LENGTH)
    open_links = links.filter(blocked_at=None)
    return _decide(open_links, by, "block", reason, blocked_at=timezone.now(), block_reason=reason)


def unblock(links: QuerySet[Link], *, by: Actor, reason: str = "") -> int:
    reason = clean_line(reason, "reason", MAX_REASON_LENGTH)
    blocked = links.exclude(blocked_at=None)
    return _decide(blocked, by, "unblock", reason, blocked_at=None, block_reason="")


@transaction.atomic
def _decide(links: QuerySet[Link], by: Actor, action: str, reason: str, **facts: object) -> int:
    count = links.update(**facts)
    if count:
        audit.record(by, action, subject=f"{count} links", reason=reason)
        announce_all()
    return count
