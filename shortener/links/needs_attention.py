"""What an owner must be told about: a link that is blocked, warned, broken or has lost its page."""

from typing import Any

from django.db import models
from django.db.models import Case, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shortener.links.models import Link, Trace
from shortener.links.status import Status, having_status
from shortener.screening.models import Verdict


class Trouble(models.TextChoices):
    BLOCKED = "blocked", _("blocked")
    WARNED = "warned", _("warned")
    DEAD = "dead", _("page gone")
    BROKEN = "broken", _("broken")


def _gone() -> QuerySet[Trace, Any]:
    return Trace.objects.filter(gone_since__isnull=False).values("link")


def _broken() -> QuerySet[Trace, Any]:
    return Trace.objects.filter(broken_since__isnull=False).values("link")


def _causes() -> dict[Trouble, Q]:
    now = timezone.now()
    gone = Q(pk__in=_gone())
    return {
        Trouble.BLOCKED: having_status(Status.BLOCKED, now),
        Trouble.WARNED: having_status(Status.WARNED, now),
        Trouble.DEAD: having_status(Status.ACTIVE, now) & gone,
        # Without further traces, we would never learn that the site is back.
        Trouble.BROKEN: having_status(Status.ACTIVE, now) & Q(may_trace=True, pk__in=_broken()),
    }


def in_trouble() -> Q:
    # Find the candidates through small indexes first, so that healthy links are never read.
    marked = Q(blocked_at__isnull=False) | Q(rule_verdict=Verdict.BLOCK)
    marked |= Q(warned_at__isnull=False) | ~Q(dangers="")
    suspects = Link.objects.filter(marked).values("pk").union(_gone(), _broken())
    return Q(pk__in=suspects) & Q(*_causes().values(), _connector=Q.OR)


def with_trouble(links: QuerySet[Link]) -> QuerySet[Link]:
    """Adds `trouble` to each link: a `Trouble` value, or "" if all is well."""
    cases = [When(cause, then=Value(trouble.value)) for trouble, cause in _causes().items()]
    return links.annotate(trouble=Case(*cases, default=Value("")))
