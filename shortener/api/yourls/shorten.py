"""The action `shorturl`."""

from django.utils import timezone

from shortener.api.yourls.links import clicks, created
from shortener.api.yourls.protocol import Fields, Parameters, Response, failure, success
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.create import create_link
from shortener.links.destinations import address_hash, clean_destination
from shortener.links.domains.known import domain_named
from shortener.links.drafts import require_creator
from shortener.links.models import Link
from shortener.links.status import Status, having_status


def shorturl(parameters: Parameters, by: Actor) -> Response:
    text, keyword = parameters.get("url", ""), parameters.get("keyword", "").strip()
    try:
        require_creator(by)
        domain = domain_named(parameters.get("domain", ""))
        if earlier := _earlier_link(clean_destination(text).href, keyword, domain, by):
            return _duplicate(earlier)
        link = create_link(
            text, by=by, slug=keyword, domain=domain, title=parameters.get("title", "")
        )
    except Refusal as refusal:
        return Response(_explain(refusal, keyword), "", refusal.retry_after)
    message = f"{link.url} added to database"
    if link.status == Status.PENDING:
        message += " (it works once a moderator has approved it)"
    outcome = {"status": "success", "code": "", "message": message, "errorCode": ""}
    return success(outcome | _link_fields(link), link.short_url)


def _earlier_link(href: str, keyword: str, domain: str, by: Actor) -> Link | None:
    """The caller's oldest working link to this destination that has no limit or password.

    YOURLS clients shorten an address again instead of remembering its short link, and expect to get
    the same link back.
    """
    if by.user is None:
        return None
    now = timezone.now()
    links = Link.objects.filter(
        having_status(Status.ACTIVE, now) | having_status(Status.WARNED, now),
        url_hash=address_hash(href),
        domain=domain,
        owner=by.user,
        expires_at=None,
        max_visits=None,
        password_hash="",
    )
    return min(
        (link for link in links if keyword in ("", link.slug)),
        key=lambda link: link.pk,
        default=None,
    )


def _duplicate(link: Link) -> Response:
    without_scheme = link.short_url.partition("://")[2]
    message = f"{link.url} already exists in database (short URL: {without_scheme})"
    fields = failure(400, "url", message) | _link_fields(link)
    fields["url"]["clicks"] = clicks(link)
    return Response(fields, link.short_url)


def _link_fields(link: Link) -> Fields:
    details = {"keyword": link.slug, "url": link.url, "title": link.title}
    return {
        "url": details | {"date": created(link), "ip": ""},
        "title": link.title,
        "shorturl": link.short_url,
    }


def _explain(refusal: Refusal, keyword: str) -> Fields:
    match refusal.code, refusal.field:
        case "own-host", _:
            return failure(400, "noloop", "URL is a short URL")
        case "slug-taken" | "reserved-slug", _:
            message = f"Short URL {keyword} already exists in database or is reserved"
            return failure(400, "keyword", message)
        case _, "slug":
            return failure(400, "keyword", refusal.message)
        case code, "url" if code != "blocked-destination":
            return failure(400, "nourl", "Missing or malformed URL") | {"detail": refusal.message}
    return failure(400 if refusal.status == 422 else refusal.status, refusal.code, refusal.message)
