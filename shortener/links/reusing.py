"""Finding links that a member has already, so that no second one to an address is made."""

from collections.abc import Collection

from django.db.models import Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from shortener.database.bulk import any_of
from shortener.links.access.ownership import without_withheld
from shortener.links.destinations import address_hash
from shortener.links.filtering import NEWEST_FIRST
from shortener.links.models import Link
from shortener.links.status import having_status


def newest_leading_to(
    links: QuerySet[Link], addresses: Collection[str]
) -> dict[tuple[str, str], Link]:
    """For each short domain and address, the newest of these links that has not ended.

    One that has a password or has not started would not do what the member asks for.
    """
    now = timezone.now()
    alive = Q(*(having_status(s, now) for s in ("active", "warned", "pending")), _connector=Q.OR)
    links = without_withheld(links.filter(alive))
    same = links.filter(url_hash__in=any_of([address_hash(each) for each in addresses]))
    ranked = same.alias(
        place=Window(RowNumber(), partition_by=["domain", "url_hash"], order_by=NEWEST_FIRST)
    )
    return {(link.domain, link.url): link for link in ranked.filter(place=1)}
