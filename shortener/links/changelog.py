"""The change log, through which every worker's cache learns of a change."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from shortener.links.models import Change

KEPT_FOR = timedelta(days=1)
# If one action changes more links than this, the workers forget all links instead.
MAX_NAMED_SLUGS = 100


def announce(*slugs: str) -> None:
    """Call last in the changing transaction: the counter stays locked until it commits."""
    if not connection.in_atomic_block:
        raise RuntimeError("A change and its announcement belong in one transaction.")
    if len(slugs) > MAX_NAMED_SLUGS:
        slugs = ("",)
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO shortener_changecounter AS counter (id, number) VALUES (1, %s) "
            "ON CONFLICT (id) DO UPDATE SET number = counter.number + excluded.number "
            "RETURNING number",
            [len(slugs)],
        )
        first = cursor.fetchone()[0] - len(slugs) + 1
    Change.objects.bulk_create(
        Change(number=number, slug=slug) for number, slug in enumerate(slugs, first)
    )


def prune_changes() -> None:
    Change.objects.filter(made_at__lt=timezone.now() - KEPT_FOR).delete()
