"""The secret address with which an anonymous creator sees a link's counts or deletes it."""

import secrets

from django.db import connection
from django.db.models import QuerySet
from django.urls import reverse

from shortener.identity.actors import Actor
from shortener.identity.hashing import digest
from shortener.links.models import Link, ManageKey
from shortener.web.addresses import absolute


def issue_manage_url(link: Link) -> str | None:
    secret = issue_secret(link)
    return secret and manage_url(secret)


def issue_secret(link: Link) -> str | None:
    """The secret of an anonymous link's manage link on the first call, and None ever after."""
    if not link.made_anonymously or link.owner_id or link.group_id:
        return None
    secret = secrets.token_urlsafe(24)
    # `get_or_create` would take four round trips, for every anonymous link.
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO shortener_managekey (link_id, digest) VALUES (%s, %s) "
            "ON CONFLICT (link_id) DO NOTHING",
            [link.pk, digest(secret)],
        )
        return secret if cursor.rowcount else None


def manage_url(secret: str) -> str:
    return absolute(reverse("manage", args=[secret]))


def end_manage_links(links: QuerySet[Link]) -> None:
    """Keep an empty key, so that no new one is issued even if the link loses its owner again."""
    anonymous = links.filter(made_anonymously=True).values_list("pk", flat=True)
    ManageKey.objects.bulk_create(
        (ManageKey(link_id=pk, digest=None) for pk in anonymous),
        batch_size=1000,
        update_conflicts=True,
        update_fields=["digest"],
        unique_fields=["link"],
    )


def managed_links(secret: str) -> QuerySet[Link]:
    """The link that this secret manages, if there is one."""
    return Link.objects.filter(manage_key__digest=digest(secret), owner=None, group=None)


def holds_manage_link(actor: Actor, link: Link) -> bool:
    return bool(actor.manage_secret) and managed_links(actor.manage_secret).contains(link)
