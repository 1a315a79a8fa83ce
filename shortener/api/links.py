from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from django.core import signing
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from ninja import Query, Router, Status

from shortener.api import creation
from shortener.api.auth import NEEDS_TOKEN, caller, token_required
from shortener.api.link_documents import Document, owner_view, public_view, with_details
from shortener.api.link_schemas import (
    HistoryPage,
    LinkChanges,
    LinkFilter,
    LinkOut,
    LinkPage,
    LinkQuery,
)
from shortener.api.schemas import DOMAIN_HELP
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.access.handover import hand_over, one_recipient, team_named
from shortener.links.access.ownership import links_of, may_manage
from shortener.links.access.token_limits import require_holder, require_reach
from shortener.links.change import change_link, delete_link
from shortener.links.domains.known import domain_named
from shortener.links.filtering import NEWEST_FIRST, links_on, narrow, newest_ids
from shortener.links.history import history_of
from shortener.links.models import Link, links_by_id
from shortener.links.naming.lookup import find_link
from shortener.links.naming.names import LinkName
from shortener.links.options import OPTIONS
from shortener.tracing.health import check_again
from shortener.web.addresses import absolute

CURSOR_SALT = "link-cursor"
DomainName = Annotated[str, Query(description=DOMAIN_HELP)]

router = Router(tags=["links"], exclude_unset=True)
# Calls that share a path must share a router.
router.post(
    "/links",
    response={201: LinkOut, 200: LinkOut},
    url_name="links",
    operation_id="shortener_api_links_create",
)(creation.create)


def matching_links(by: Actor, wanted: LinkFilter) -> QuerySet[Link]:
    if by.user is None:
        raise token_required()
    links = links_on(wanted.domain, links_of(by.user), by)
    if wanted.group:
        require_holder(by, team := team_named(by.user, wanted.group))
        links = links.filter(group=team)
    return narrow(links, q=wanted.q, tag=wanted.tag, status=wanted.status or "")


@router.get("/links", response=LinkPage, url_name="links", openapi_extra=NEEDS_TOKEN)
def list_links(request: HttpRequest, query: Query[LinkQuery]) -> Document:
    """Your links and those of your groups, newest first."""
    by = caller(request)
    links = matching_links(by, query)
    assert by.user
    if query.cursor:
        links = links.filter(_older_than(query.cursor))
    ids = newest_ids(links, by.user, query.limit + 1)
    rows = with_details(Link.objects.all())
    found = list(rows.filter(pk__in=ids[: query.limit]).order_by(*NEWEST_FIRST))
    page: Document = {"items": list(map(owner_view, found)), "next_cursor": None, "next": None}
    if len(ids) > query.limit:
        following = request.GET.copy()
        page["next_cursor"] = following["cursor"] = _cursor_at(found[-1])
        page["next"] = f"{absolute(reverse('api:links'))}?{following.urlencode()}"
    return page


@router.get("/links/{path:slug}", response=LinkOut)
def read(request: HttpRequest, slug: str, domain: DomainName = "") -> Document:
    """What the preview shows. The owner and moderators also get the options and counts."""
    link = find_link(LinkName(slug, domain_named(domain)))
    if link is None:
        raise _not_found()
    by = caller(request)
    if may_manage(by, link):
        return owner_view(link)
    return public_view(link)


@router.patch("/links/{path:slug}", response=LinkOut, openapi_extra=NEEDS_TOKEN)
def change(request: HttpRequest, slug: str, body: LinkChanges, domain: DomainName = "") -> Document:
    """Change, restore or hand over a link. A new destination is checked, and lifts no block."""
    by = caller(request)
    link = _named_link(slug, domain, by)
    changes = body.model_dump(exclude_unset=True, exclude={"owner", "group"})
    emptiable = [each.name for each in OPTIONS if each.kind in ("text", "tags", "password")]
    changes |= {name: "" for name in emptiable if changes.get(name, "") is None}
    team = None if body.group is None else team_named(by.user, body.group)
    recipient = team if body.owner is None else one_recipient(body.owner, team)
    if recipient:
        # `hand_over` would refuse this too, but only after the other fields had changed.
        require_holder(by, recipient)
    change_link(link, by=by, **changes)
    if recipient:
        hand_over(Link.objects.filter(pk=link.pk), recipient, by=by)
        link.refresh_from_db()
    return owner_view(link)


@router.delete("/links/{path:slug}", response={204: None}, openapi_extra=NEEDS_TOKEN)
def delete(request: HttpRequest, slug: str, domain: DomainName = "") -> Status[None]:
    """Retire a link. If it is your own you can restore it, and no other link gets its slug."""
    by = caller(request)
    delete_link(_named_link(slug, domain, by), by=by)
    return Status(204, None)


# Not under /links/, where "/check" at the end could be part of an imported slug.
@router.post("/checks/{path:slug}", response={202: LinkOut}, openapi_extra=NEEDS_TOKEN)
def check(request: HttpRequest, slug: str, domain: DomainName = "") -> Status[Document]:
    """Have the destination checked again. Read the link until its `checked_at` changes."""
    by = caller(request)
    link = _named_link(slug, domain, by)
    check_again(link, by=by)
    return Status(202, owner_view(link))


# A slug may hold slashes, so no path below /links/ is free for this.
@router.get("/history/{path:slug}", response=HistoryPage, openapi_extra=NEEDS_TOKEN)
def history(request: HttpRequest, slug: str, domain: DomainName = "", cursor: str = "") -> Document:
    """Who changed what, newest first. To go back to an earlier destination, PATCH it as `url`."""
    by = caller(request)
    link = _named_link(slug, domain, by)
    require_reach(by, links_by_id([link.pk]))
    if not may_manage(by, link):
        raise Refusal("forbidden", _("This link is not yours."), status=403)
    found = history_of(link, cursor)
    return {"items": list(map(asdict, found.entries)), "next_cursor": found.next_cursor}


def _named_link(slug: str, domain: str, by: Actor) -> Link:
    if by.user is None:
        raise token_required()
    link = find_link(LinkName(slug, domain_named(domain)))
    # A visit may be in another letter case, but a change must name its link exactly.
    if link is None or link.slug != slug:
        raise _not_found()
    return link


def _not_found() -> Refusal:
    return Refusal("not-found", _("There is no link with this short name."), status=404)


def _cursor_at(link: Link) -> str:
    return signing.Signer(salt=CURSOR_SALT).sign_object([link.created_at.isoformat(), link.pk])


def _older_than(cursor: str) -> Q:
    try:
        text, pk = signing.Signer(salt=CURSOR_SALT).unsign_object(cursor)
    except signing.BadSignature:
        message = _("This is not a cursor that we gave out. Start again without one.")
        raise Refusal("invalid-cursor", message, field="cursor") from None
    moment = datetime.fromisoformat(text)
    return Q(created_at__lte=moment) & (Q(created_at__lt=moment) | Q(pk__lt=pk))
