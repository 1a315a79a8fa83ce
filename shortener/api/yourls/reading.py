"""The actions that change nothing."""

import re

from django.db.models import Count, F, OrderBy, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from shortener.api.yourls.links import counted_links, describe, name_asked_for
from shortener.api.yourls.protocol import Fields, Parameters, Response, success
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.access.ownership import may_manage, may_see_destination
from shortener.links.models import Link
from shortener.links.naming.lookup import find_link

# The release of YOURLS whose protocol this is.
VERSION = "1.10.4"
DATABASE_VERSION = "507"

MAX_LINKS = 10_000
NOT_FOUND = "Error: short URL not found"
NO_PLAIN_FORM = "Need either XML or JSON format for stats"

_CLICKS = Coalesce(F("total__clicks"), 0)
ORDERS: dict[str, tuple[OrderBy | str, ...]] = {
    "top": (_CLICKS.desc(), "pk"),
    "bottom": (_CLICKS.asc(), "pk"),
    "last": ("-created_at", "-pk"),
    "rand": ("?",),
    "random": ("?",),
}


def expand(parameters: Parameters, by: Actor) -> Response:
    name = name_asked_for(parameters)
    link = find_link(name)
    if link is None or not may_see_destination(Actor(), link):
        return Response(
            {"keyword": name.slug, "message": NOT_FOUND, "errorCode": "404"}, "not found"
        )
    title = link.title if may_manage(by, link) else ""
    fields = {"keyword": link.slug, "shorturl": link.short_url, "longurl": link.url, "title": title}
    return success(fields, link.url)


def url_stats(parameters: Parameters, by: Actor) -> Response:
    link = find_link(name_asked_for(parameters))
    if link is None or link.deleted_at:
        return Response({"statusCode": "404", "message": NOT_FOUND}, NO_PLAIN_FORM)
    if not may_manage(by, link):
        message = _("Only a link's owner can see its counts.")
        return Response({"statusCode": "403", "message": f"Error: {message}"}, NO_PLAIN_FORM)
    return success({"link": describe(link, by)}, NO_PLAIN_FORM)


def stats(parameters: Parameters, by: Actor) -> Response:
    start, limit = _number(parameters, "start"), _number(parameters, "limit")
    order = ORDERS.get(parameters.get("filter", ""), ORDERS["top"])
    counted = counted_links(parameters, by)
    # Clients ask for a huge number when they mean all, so only a huge response is refused.
    if limit > MAX_LINKS and counted[start + MAX_LINKS :].exists():
        message = _("One answer holds at most %(max)d links. Page with “limit” and “start”.")
        raise Refusal("too-many-links", message % {"max": MAX_LINKS}, status=400)
    links = counted.select_related("total").order_by(*order)[start : start + limit]
    listed = {f"link_{place}": describe(link, by) for place, link in enumerate(links, 1)}
    return success(
        ({"links": listed} if listed else {}) | {"stats": _totals(counted)}, NO_PLAIN_FORM
    )


def db_stats(parameters: Parameters, by: Actor) -> Response:
    return success({"db-stats": _totals(counted_links(parameters, by))}, NO_PLAIN_FORM)


def version(parameters: Parameters, by: Actor) -> Response:
    database = {"db_version": DATABASE_VERSION} if parameters.get("db") == "1" else {}
    return Response({"version": VERSION} | database, VERSION)


def _totals(links: QuerySet[Link]) -> Fields:
    return links.aggregate(total_links=Count("pk"), total_clicks=Sum("total__clicks", default=0))


def _number(parameters: Parameters, name: str) -> int:
    text = parameters.get(name, "").strip() or "0"
    if not re.fullmatch("-?[0-9]{1,18}", text):
        message = _("“%(name)s” must be a whole number of up to 18 digits.") % {"name": name}
        raise Refusal("invalid-request", message, status=400)
    # Clients send `limit=-1` for the totals alone, since YOURLS lists links only above zero.
    return max(0, int(text))
