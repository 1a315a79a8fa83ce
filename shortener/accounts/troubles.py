"""What an owner must be told about: a link that is blocked, warned or leads to a lost page."""

from django.db.models import Case, Q, QuerySet, Value, When
from django.utils import timezone

from shortener.accounts.models import Trouble
from shortener.links.models import Link
from shortener.links.status import Status, having_status
from shortener.preview.models import Trace


def _causes() -> dict[Trouble, Q]:
    now = timezone.now()
    gone = Q(pk__in=Trace.objects.exclude(gone_since=None).values("link"))
    return {
        Trouble.BLOCKED: having_status(Status.BLOCKED, now),
        Trouble.WARNED: having_status(Status.WARNED, now),
        Trouble.DEAD: having_status(Status.ACTIVE, now) & gone,
    }


def in_trouble() -> Q:
    return Q(*_causes().values(), _connector=Q.OR)


def with_trouble(links: QuerySet[Link]) -> QuerySet[Link]:
    """Adds `trouble` to each link: a `Trouble` value, or "" if all is well."""
    cases = [When(cause, then=Value(trouble.value)) for trouble, cause in _causes().items()]
    return links.annotate(trouble=Case(*cases, default=Value("")))
