"""What happens to new anonymous links, switched by a moderator or by a surge."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from shortener.identity.actors import AUTOMATIC, Actor
from shortener.links import audit
from shortener.links.models import Controls, Link, ReviewReason, WaveMode

SURGE_MINUTES = 10
# This is more links than the rate limit lets one visitor make, so one alone cannot cause a surge.
DEFAULT_SURGE_LIMIT = 300
_FIXED = {
    "review": "New anonymous links always wait for review here. Only the operator can change that.",
    "members": "Only members can make links here. Only the operator can change that.",
}


def admit(link: Link) -> None:
    """Apply the present mode to an anonymous link that is about to be stored."""
    if fixed_by_operator():
        link.review_reason = ReviewReason.NEW
        return
    controls = Controls.current()
    if controls.mode == WaveMode.REVIEW or _notice_surge(controls):
        link.review_reason = ReviewReason.NEW
    if controls.mode == WaveMode.PREVIEW:
        link.preview_first = True


def fixed_by_operator() -> str:
    """Why moderators cannot switch what happens to new anonymous links; empty if they can."""
    return _FIXED.get(settings.PLAINLINK_CREATE, "")


def surge_limit(controls: Controls) -> int:
    """How many anonymous links within `SURGE_MINUTES` make a surge; 0 if none does."""
    if controls.surge_limit is not None:
        return controls.surge_limit
    return DEFAULT_SURGE_LIMIT if settings.PLAINLINK_RATE_LIMIT else 0


@transaction.atomic
def switch(mode: str, limit: int | None, *, by: Actor) -> None:
    Controls.current()
    Controls.objects.update(
        mode=mode, surge_limit=limit, switched_at=timezone.now(), switched_by_surge=False
    )
    subject = f"New anonymous links {WaveMode(mode).label}"
    audit.record(
        by,
        "switch",
        subject=subject,
        reason=f"Surge limit: {'default' if limit is None else limit}",
    )


def _notice_surge(controls: Controls) -> bool:
    if not (limit := surge_limit(controls)):
        return False
    now = timezone.now()
    since = now - timedelta(minutes=SURGE_MINUTES)
    # Count only links made since the last switch, or the same wave would switch review on again.
    since = max(since, controls.switched_at or since)
    if Link.objects.filter(made_anonymously=True, created_at__gt=since)[:limit].count() < limit:
        return False
    with transaction.atomic():
        unchanged = Controls.objects.filter(switched_at=controls.switched_at)
        if unchanged.update(mode=WaveMode.REVIEW, switched_at=now, switched_by_surge=True):
            reason = f"{limit} anonymous links were made within {SURGE_MINUTES} minutes."
            subject = "New anonymous links wait for review"
            audit.record(AUTOMATIC, "surge", subject=subject, reason=reason)
    return True
