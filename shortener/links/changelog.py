"""The change log, through which every worker's cache learns of a change."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from shortener.links.models import Change

KEPT_FOR = timedelta(days=1)


def announce(slug: str) -> None:
    """Call last in the changing transaction: the counter stays locked until it commits."""
    if not connection.in_atomic_block:
        raise RuntimeError("A change and its announcement belong in one transaction.")
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO shortener_changecounter AS counter (id, number) VALUES (1, 1) "
            "ON CONFLICT (id) DO UPDATE SET number = counter.number + 1 RETURNING number"
        )
        Change.objects.create(number=cursor.fetchone()[0], slug=slug)


def announce_all() -> None:
    announce("")


def prune_changes() -> None:
    Change.objects.filter(made_at__lt=timezone.now() - KEPT_FOR).delete()
