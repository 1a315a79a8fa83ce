"""Links as YOURLS clients see them."""

from django.db.models import QuerySet
from django.utils import timezone

from shortener.api.yourls.protocol import Fields
from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.links.owners.access import links_of, may_see_destination


def counted_links(by: Actor) -> QuerySet[Link]:
    """The links whose counts the caller may see."""
    if by.is_moderator:
        return Link.objects.filter(deleted_at=None)
    return links_of(by.user).filter(deleted_at=None) if by.user else Link.objects.none()


def describe(link: Link, by: Actor) -> Fields:
    """For a caller who may manage the link."""
    # YOURLS has no field for a status, so a client would take any destination for a working one.
    viewer = by if by.is_moderator else Actor()
    return {
        "shorturl": link.short_url,
        "url": link.url if may_see_destination(viewer, link) else "",
        "title": link.title,
        "timestamp": created(link),
        "ip": "",
        "clicks": clicks(link),
    }


def clicks(link: Link) -> int:
    return link.total.clicks if hasattr(link, "total") else 0


def created(link: Link) -> str:
    return timezone.localtime(link.created_at).replace(tzinfo=None).isoformat(" ", "seconds")
