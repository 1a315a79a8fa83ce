"""The change log, through which every worker's cache learns of a change."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from shortener.links.models import Change
from shortener.links.naming.names import LinkName

KEPT_FOR = timedelta(days=1)
# If one action changes more links than this, the workers forget all links instead.
MAX_NAMED_LINKS = 100
EVERYTHING = LinkName("")


def announce(*names: LinkName) -> None:
    """Call last in the changing transaction: the counter stays locked until it commits."""
    if not connection.in_atomic_block:
        raise RuntimeError("A change and its announcement belong in one transaction.")
    if len(names) > MAX_NAMED_LINKS:
        names = (EVERYTHING,)
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO shortener_changecounter AS counter (id, number) VALUES (1, %s) "
            "ON CONFLICT (id) DO UPDATE SET number = counter.number + excluded.number "
            "RETURNING number",
            [len(names)],
        )
        first = cursor.fetchone()[0] - len(names) + 1
    Change.objects.bulk_create(
        Change(number=number, **name._asdict()) for number, name in enumerate(names, first)
    )


def prune_changes() -> None:
    Change.objects.filter(made_at__lt=timezone.now() - KEPT_FOR).delete()
