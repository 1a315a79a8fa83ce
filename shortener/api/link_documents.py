"""A link as the JSON API shows it."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from shortener.identity.actors import Actor
from shortener.links.access.ownership import may_see_destination, may_see_site
from shortener.links.destinations import site_name
from shortener.links.domains.known import address_of, host_of
from shortener.links.drafts import Draft
from shortener.links.last_check import last_check
from shortener.links.models import Link
from shortener.links.options import EXPORTED, OPTIONS
from shortener.links.status import Status
from shortener.preview.assessment import assess_link
from shortener.web.addresses import absolute
from urlcore import without_quotes

Document = dict[str, Any]


def with_details(links: QuerySet[Link]) -> QuerySet[Link]:
    """Read all that `owner_view` needs together with the links."""
    return links.select_related("total", "owner", "group", "trace").prefetch_related("tags")


def public_view(link: Link) -> Document:
    anyone = Actor()
    return _view(
        link, shows_site=may_see_site(anyone, link), shows_url=may_see_destination(anyone, link)
    )


def _view(link: Link, *, shows_site: bool, shows_url: bool) -> Document:
    address = address_of(link.domain)
    assessment = assess_link(link) if shows_site else None
    findings = assessment.findings if assessment else []
    return {
        "slug": link.slug,
        "domain": host_of(link.domain),
        "short_url": link.short_url,
        "preview_url": link.preview_url,
        "qr_svg_url": absolute(reverse("qr", args=[link.slug, "svg"]), address),
        "qr_png_url": absolute(reverse("qr", args=[link.slug, "png"]), address),
        "url": (link.url or None) if shows_url else None,
        "site": (site_name(assessment.end) or None) if assessment and assessment.end else None,
        "has_password": link.has_password,
        "status": link.status,
        "findings": findings if shows_url else without_quotes(findings),
        "created_at": link.created_at,
        **{o.name: getattr(link, o.name) if shows_site else None for o in OPTIONS if o.public},
        # The preview of a scheduled link hides its site, but says when it starts.
        "starts_at": link.starts_at if shows_site or link.status == Status.SCHEDULED else None,
        "destination_changed_at": link.destination_changed_at if shows_site else None,
    }


def owner_view(link: Link) -> Document:
    total = getattr(link, "total", None)
    counts = (total.clicks, total.bot_clicks) if total else (0, 0)
    return _full_view(link, [tag.name for tag in link.tags.all()], *counts)


def new_link_view(draft: Draft) -> Document:
    """`owner_view` without its queries: a link that was just stored has no clicks and no trace."""
    Link.trace.related.set_cached_value(draft.link, None)
    return _full_view(draft.link, draft.tags, 0, 0)


def _full_view(link: Link, tags: list[str], clicks: int, bot_clicks: int) -> Document:
    return _view(link, shows_site=True, shows_url=True) | {
        **{option.name: getattr(link, option.name) for option in EXPORTED},
        "tags": tags,
        "restorable": link.restorable,
        "visits_left": link.visits_left,
        "owner": link.owner and link.owner.username,
        "group": link.group and link.group.name,
        "clicks": clicks,
        "bot_clicks": bot_clicks,
        **last_check(link),
    }
