"""Making a new link. The form, both APIs, the admin, the commands and the import all use this."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import IntegrityError
from django.utils.translation import gettext as _

import urlcore
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import options, slugs, waves
from shortener.links.chains import screen_links, stop_rows
from shortener.links.destinations import clean_destination, destination_refusals, point_at
from shortener.links.models import Link, Stop
from shortener.links.writing import LinkWriter, writing_links
from shortener.screening import ratelimits

RANDOM_ATTEMPTS = 5


def create_link(
    text: str,
    *,
    by: Actor,
    slug: str = "",
    title: str = "",
    tags: Iterable[str] = (),
    expires_at: datetime | None = None,
    max_visits: int | None = None,
    preview_first: bool = False,
    may_trace: bool = True,
    remove_tracking: bool = False,
    group: Group | None = None,
) -> Link:
    """Check everything and store a new link, or raise a `Refusal`."""
    require_creator(by)
    url = clean_destination(text)
    if remove_tracking:
        url = urlcore.without_tracking(url)
    chosen = slugs.clean_slug(slug) if slug.strip() else ""
    if chosen:
        _require_choosable(chosen, by)
    tag_names = options.clean_tags(tags)
    link = Link(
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
    ratelimits.spend(ratelimits.CREATE, by)
    if by.is_anonymous:
        waves.admit(link)

    for candidate in [chosen] if chosen else (slugs.random_slug() for _n in range(RANDOM_ATTEMPTS)):
        name_link(link, candidate)
        try:
            with writing_links(by, "create") as writer:
                store_links(writer, [link])
                if link.rule_verdict and (refusal := destination_refusals([url])[0]):
                    raise refusal
                writer.set_tags({link: tag_names})
        except IntegrityError:
            continue
        return link
    raise _slug_taken(link)


def require_creator(by: Actor) -> None:
    if by.is_anonymous and settings.PLAINLINK_CREATE == "members":
        raise Refusal("members-only", _("Only members can shorten links here."), status=401)
    if by.user and by.user.suspended_at:
        message = _("Your account is suspended, so it cannot create or change links.")
        raise Refusal("suspended", message, status=403)


def name_link(link: Link, slug: str) -> None:
    link.slug = slug
    link.folded_slug = slugs.fold(slug)
    link.claim = slugs.claim_for(slug)


def store_links(writer: LinkWriter, links: Sequence[Link]) -> None:
    """Insert links that `name_link` and `point_at` have prepared.

    One that a rule or feed blocks is stored as blocked.
    """
    chains = screen_links(links)
    writer.insert(links)
    Stop.objects.bulk_create(
        stop
        for link, chain in zip(links, chains, strict=True)
        for stop in stop_rows(link, chain[1:])
    )


def _require_choosable(slug: str, by: Actor) -> None:
    if by.is_anonymous and settings.PLAINLINK_CHOSEN_SLUGS == "members":
        message = _("Only members can choose a short name here. Leave it empty for a random one.")
        raise Refusal("reserved-slug", message, field="slug")
    is_operator = by.system or (by.user and by.user.is_superuser)
    reserved = map(urlcore.look_key, settings.PLAINLINK_RESERVED_SLUGS)
    if not is_operator and urlcore.look_key(slug) in reserved:
        raise slugs.reserved(slug)


def _slug_taken(link: Link) -> Refusal:
    if Link.objects.filter(slug=link.slug).exists():
        message = _("The short name “%(slug)s” is taken. Choose another.")
    else:
        message = _(
            "The short name “%(slug)s” differs from an existing one only in case or look. "
            "Choose another."
        )
    return Refusal("slug-taken", message % {"slug": link.slug}, field="slug", status=409)
