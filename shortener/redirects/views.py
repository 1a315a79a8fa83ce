"""A visit to a short link, as Django answers it."""

from collections.abc import Callable
from time import monotonic
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from shortener.core.refusals import Refusal
from shortener.core.submissions.once import earlier_result, finish
from shortener.core.submissions.repeats import DOUBLE_TAP_SECONDS
from shortener.core.submissions.store import Slot
from shortener.identity.actors import Actor
from shortener.links.life.passwords import require_password
from shortener.links.lookup import asks_for_preview, find_link, previewed_slug
from shortener.links.models import Link
from shortener.links.names import LinkName, domain_of, name_in_page_path
from shortener.links.owners.access import may_see_destination
from shortener.links.status import Status
from shortener.links.writing import spend_visit
from shortener.preview.link_pages import link_page, with_referrer
from shortener.redirects.cache import target_of
from shortener.redirects.counts import count_click
from shortener.redirects.previews import OFFER, Offer, RenderedPage
from shortener.redirects.visitors import (
    AUTOMATED,
    DIRECT,
    button_source,
    comes_from_our_page,
    site_to_pass_on,
    source_of,
)

# How long the fast lane may repeat a preview. The page gives ages to the minute.
PAGE_SECONDS = 60
# The change log does not name a link when a rule or another link that its page speaks of changes.
DEPENDENT_PAGE_SECONDS = 0.5


@csrf_exempt
@require_safe
def visit(request: HttpRequest, text: str) -> HttpResponse:
    link = find_link(LinkName(previewed_slug(text) or text, domain_of(request)))
    if link is None or _shows_page_first(link) or (asks_for_preview(text) and link.slug != text):
        return _show_page(request, link)
    return _send_on(request, link, source_of(request.method or "", _headers_of(request)))


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def go(request: HttpRequest, text: str) -> HttpResponse:
    """The preview's button. A link straight to it must not skip a warning."""
    link, headers = find_link(name_in_page_path(request, text)), _headers_of(request)
    if request.method == "POST":
        return _unlock_once(request, link)
    if not (link and may_see_destination(Actor(), link) and comes_from_our_page(headers)):
        return _show_page(request, link)
    _offer_to_lane(request, link, None)
    source = button_source(request.method or "", headers, request.GET.get("from", ""))
    return _send_on(request, link, source)


def _unlock_once(request: HttpRequest, link: Link | None) -> HttpResponse:
    """A browser shows only the answer to a double tap's second request, so it must get the first's.

    Otherwise it would use two visits of a limit, or find that the first took the last one.
    """
    page_key = request.POST.get("page_key")
    if not (page_key and link and link.has_password and link.max_visits):
        return _unlock(request, link)
    is_stopped = link.status in (Status.BLOCKED, Status.DELETED, Status.PENDING)
    slot = Slot(page_key, request.POST.get("password"), link.password_hash, is_stopped)
    if address := earlier_result(slot):
        return _redirect(request, address)
    try:
        response = _unlock(request, link)
        address = response.get("Location")
    finally:
        finish(slot, address, DOUBLE_TAP_SECONDS)
    return response


def _unlock(request: HttpRequest, link: Link | None) -> HttpResponse:
    """The password form. It has no CSRF token, which would need a cookie."""
    headers = _headers_of(request)
    if not (link and link.works and link.has_password):
        return _show_page(request, link)
    # The author of a trick knows its password, and could send it from a page of their own.
    if _must_be_previewed(link) and not comes_from_our_page(headers):
        return _show_page(request, link)
    source = button_source("GET", headers, request.GET.get("from", "")) or DIRECT
    try:
        require_password(link, request.POST.get("password", ""), Actor.visitor(request))
    except Refusal as refusal:
        response = link_page(request, link, for_anyone=True, refusal=refusal)
        response.content = with_referrer(response.content, "" if source == AUTOMATED else source)
        return response
    return _send_on(request, link, source)


def _must_be_previewed(link: Link) -> bool:
    return link.status != Status.ACTIVE or link.preview_first


def _shows_page_first(link: Link) -> bool:
    return _must_be_previewed(link) or link.has_password


def _show_page(request: HttpRequest, link: Link | None) -> HttpResponse:
    started, lifetime = monotonic(), float(PAGE_SECONDS)

    def note_query(execute: Callable[..., Any], *arguments: Any) -> Any:
        # The link came with its trace, so any further query reads something else.
        nonlocal lifetime
        lifetime = DEPENDENT_PAGE_SECONDS
        return execute(*arguments)

    with connection.execute_wrapper(note_query):
        response = link_page(request, link, for_anyone=True)
    if link and response.status_code == 200:
        body = response.content
        _offer_to_lane(request, link, RenderedPage(request.LANGUAGE_CODE, body, started + lifetime))
        response.content = with_referrer(body, site_to_pass_on(_headers_of(request)))
    return response


def _offer_to_lane(request: HttpRequest, link: Link, page: RenderedPage | None) -> None:
    # The last visit of a limit closes the link, and the change log does not tell of visits.
    # The lane would also answer the button of a link with a password, without asking for it.
    if link.visits_left is None and not link.has_password and hasattr(request, "scope"):
        request.scope[OFFER] = Offer(link.name, target_of(link), _shows_page_first(link), page)


def _send_on(request: HttpRequest, link: Link, source: str | None) -> HttpResponse:
    # Whoever gives the password uses up a visit, whatever their program calls itself.
    uses_visit = link.has_password or source not in (None, AUTOMATED)
    if uses_visit and link.visits_left is not None and not spend_visit(link):
        link.visits_left = 0
        return link_page(request, link)
    if source is not None:
        count_click(link.pk, source)
    return _redirect(request, link.url)


def _redirect(request: HttpRequest, address: str) -> HttpResponse:
    status = 303 if request.method == "POST" else 302
    # HttpResponseRedirect would escape the address again.
    return HttpResponse(status=status, headers={"Location": address, "Content-Length": "0"})


def _headers_of(request: HttpRequest) -> dict[bytes, bytes]:
    # A middleware has replaced the Host header with the main domain's.
    headers = {**request.headers, "Host": domain_of(request)}
    return {
        name.lower().encode(): value.encode("latin-1", "replace") for name, value in headers.items()
    }
