"""The checks on a new link that need no query of their own."""

from dataclasses import dataclass, field
from typing import Unpack

from django.conf import settings
from django.contrib.auth.models import Group
from django.utils.translation import gettext as _

import urlcore
from shortener.core.refusals import Refusal, invalid_field
from shortener.identity.actors import Actor
from shortener.links.access.passwords import clean_password
from shortener.links.access.token_limits import require_domain, require_holder
from shortener.links.destinations import clean_destination, point_at
from shortener.links.domains.known import domain_named
from shortener.links.models import Link
from shortener.links.naming.chosen_slugs import clean_slug
from shortener.links.option_checks import clean_tags, require_known, set_plain_options
from shortener.links.options import OPTIONS, Options, members_options_in


class NewOptions(Options, total=False):
    # Random if absent.
    slug: str
    # The host of a short domain. Without it, the link is on the main one.
    domain: str
    remove_tracking: bool
    group: Group | None


@dataclass(eq=False)
class Draft:
    """A link that is not stored yet. A rule may still block it, and its slug may be taken."""

    link: Link
    # None for a reserved link.
    url: urlcore.Url | None
    # Empty for a random one.
    chosen_slug: str
    tags: list[str]
    # Whether a link to the same address, made earlier in the same batch, will do instead.
    reuse: bool = False
    # It is hashed only once the rate limit has admitted the draft.
    password: str = field(default="", repr=False)

    def is_met_by(self, other: Link) -> bool:
        """Whether another link to the same address has each limit, and the group, of this one."""
        asked = ["group_id", *(option.name for option in OPTIONS if option.affects_visits)]
        return all(
            wanted == getattr(other, name) for name in asked if (wanted := getattr(self.link, name))
        )


def draft_link(text: str = "", *, by: Actor, **options: Unpack[NewOptions]) -> Draft:
    require_known(options, NewOptions.__optional_keys__)
    require_creator(by)
    if by.is_anonymous:
        # We always check where an anonymous link leads.
        options["may_trace"] = True
        if refused := members_options_in(options):
            message = _("Only members can use the option “%(option)s”.")
            raise Refusal("members-only", message % {"option": refused[0].label}, status=401)
    # A token for one group makes that group's links, without being told each time.
    group = options.get("group") or (by.token.group if by.token else None)
    domain = domain_named(options.get("domain", ""))
    require_holder(by, group)
    require_domain(by, domain)
    url, slug = None, options.get("slug", "")
    if not options.get("reserved"):
        url = read_destination(text, remove_tracking=options.get("remove_tracking", False))
    elif text.strip():
        message = _("A reserved link has no destination yet. Leave it out, or give a start time.")
        raise invalid_field("reserved", message)
    chosen = clean_slug(slug, by) if slug.strip() else ""
    tags = clean_tags(options.get("tags", ()))
    link = Link(
        domain=domain,
        reserved=url is None,
        owner=None if group else by.user,
        group=group,
        creator=by.user,
        made_anonymously=by.is_anonymous,
    )
    set_plain_options(link, options)
    if url:
        point_at(link, url, text)
    return Draft(link, url, chosen, tags, password=clean_password(options.get("password", "")))


def read_destination(text: str, *, remove_tracking: bool) -> urlcore.Url:
    url = clean_destination(text)
    return urlcore.without_tracking(url) if remove_tracking else url


def require_creator(by: Actor) -> None:
    if by.is_anonymous and settings.PLAINLINK_CREATE == "members":
        raise Refusal("members-only", _("Only members can shorten links here."), status=401)
    if by.user and by.user.suspended_at:
        message = _("Your account is suspended, so it cannot create or change links.")
        raise Refusal("suspended", message, status=403)
