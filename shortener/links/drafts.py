"""The checks on a new link that need no query of their own."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import Group
from django.utils.translation import gettext as _

import urlcore
from shortener.core.refusals import Refusal
from shortener.domains.known import domain_named
from shortener.identity.actors import Actor
from shortener.links import options
from shortener.links.chosen_slugs import clean_slug
from shortener.links.destinations import clean_destination, point_at
from shortener.links.models import Link


@dataclass(eq=False)
class Draft:
    """A link that is not stored yet. A rule may still block it, and its slug may be taken."""

    link: Link
    url: urlcore.Url
    # Empty for a random one.
    chosen_slug: str
    tags: list[str]
    # Whether a link to the same address, made earlier in the same batch, will do instead.
    reuse: bool = False


def draft_link(
    text: str,
    *,
    by: Actor,
    slug: str = "",
    domain: str = "",
    title: str = "",
    tags: Iterable[str] = (),
    expires_at: datetime | None = None,
    max_visits: int | None = None,
    preview_first: bool = False,
    may_trace: bool = True,
    remove_tracking: bool = False,
    group: Group | None = None,
) -> Draft:
    require_creator(by)
    url = read_destination(text, remove_tracking=remove_tracking)
    chosen = clean_slug(slug, by) if slug.strip() else ""
    tag_names = options.clean_tags(tags)
    link = Link(
        domain=domain_named(domain),
        title=options.clean_title(title),
        expires_at=options.clean_expiry(expires_at),
        expiry_zone=options.zone_of(expires_at),
        max_visits=options.clean_max_visits(max_visits),
        visits_left=max_visits,
        preview_first=preview_first,
        may_trace=may_trace or by.is_anonymous,
        owner=None if group else by.user,
        group=group,
        creator=by.user,
        made_anonymously=by.is_anonymous,
    )
    point_at(link, url, text)
    return Draft(link, url, chosen, tag_names)


def read_destination(text: str, *, remove_tracking: bool) -> urlcore.Url:
    url = clean_destination(text)
    return urlcore.without_tracking(url) if remove_tracking else url


def require_creator(by: Actor) -> None:
    if by.is_anonymous and settings.PLAINLINK_CREATE == "members":
        raise Refusal("members-only", _("Only members can shorten links here."), status=401)
    if by.user and by.user.suspended_at:
        message = _("Your account is suspended, so it cannot create or change links.")
        raise Refusal("suspended", message, status=403)
