from datetime import datetime

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Router, Schema, Status

from shortener.api.auth import caller
from shortener.api.schemas import FindingOut
from shortener.links import status
from shortener.links.create import create_link
from shortener.links.destinations import link_findings
from shortener.links.lookup import find_link
from shortener.links.models import Link
from shortener.links.refusals import Refusal

router = Router()


class NewLink(Schema):
    url: str
    slug: str | None = None
    title: str | None = None
    tags: list[str] | None = None
    expires_at: datetime | None = None
    max_visits: int | None = None


class LinkOut(Schema):
    slug: str
    short_url: str
    preview_url: str
    url: str | None
    status: status.Status
    findings: list[FindingOut]
    created_at: datetime


def describe(link: Link, *, reveal: bool) -> dict[str, object]:
    return {
        "slug": link.slug,
        "short_url": link.short_url,
        "preview_url": link.preview_url,
        "url": link.url if reveal else None,
        "status": link.status,
        "findings": link_findings(link) if reveal else [],
        "created_at": link.created_at,
    }


@router.post("/links", response={201: LinkOut})
def create(request: HttpRequest, body: NewLink) -> Status[dict[str, object]]:
    options = body.model_dump(exclude_none=True, exclude={"url"})
    return Status(201, describe(create_link(body.url, by=caller(request), **options), reveal=True))


@router.get("/links/{path:slug}", response=LinkOut)
def read(request: HttpRequest, slug: str) -> dict[str, object]:
    link = find_link(slug)
    if link is None:
        raise Refusal("not-found", _("There is no link with this short name."), status=404)
    return describe(link, reveal=link.is_open)
