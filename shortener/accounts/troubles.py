"""What an owner must be told about: a link that is blocked, warned or leads to a lost page."""

from typing import Any

from django.db.models import Case, Q, QuerySet, Value, When
from django.utils import timezone

from shortener.accounts.models import Trouble
from shortener.links.models import Link
from shortener.links.status import Status, Verdict, having_status
from shortener.preview.models import Trace


def _gone() -> QuerySet[Trace, Any]:
    return Trace.objects.filter(gone_since__isnull=False).values("link")


def _causes() -> dict[Trouble, Q]:
    now = timezone.now()
    gone = Q(pk__in=_gone())
    return {
        Trouble.BLOCKED: having_status(Status.BLOCKED, now),
        Trouble.WARNED: having_status(Status.WARNED, now),
        Trouble.DEAD: having_status(Status.ACTIVE, now) & gone,
    }


def in_trouble() -> Q:
    # The suspects come from small indexes, so that the links that are fine are never read.
    marked = Q(blocked_at__isnull=False) | Q(rule_verdict=Verdict.BLOCK)
    marked |= Q(warned_at__isnull=False) | ~Q(dangers="")
    suspects = Link.objects.filter(marked).values("pk").union(_gone())
    return Q(pk__in=suspects) & Q(*_causes().values(), _connector=Q.OR)


def with_trouble(links: QuerySet[Link]) -> QuerySet[Link]:
    """Adds `trouble` to each link: a `Trouble` value, or "" if all is well."""
    cases = [When(cause, then=Value(trouble.value)) for trouble, cause in _causes().items()]
    return links.annotate(trouble=Case(*cases, default=Value("")))
