"""A visit to a short link, as Django answers it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from shortener.links.lookup import asks_for_preview, find_link, previewed_slug
from shortener.links.models import Link
from shortener.links.status import Status
from shortener.links.writing import spend_visit
from shortener.preview.link_pages import link_page
from shortener.redirects.counts import count_click
from shortener.redirects.visitors import AUTOMATED, DIRECT, site_of, source_of


@csrf_exempt
@require_safe
def visit(request: HttpRequest, text: str) -> HttpResponse:
    link = find_link(previewed_slug(text) or text)
    if link is None or link.status != Status.ACTIVE or link.preview_first:
        return _show_page(request, link)
    if asks_for_preview(text) and link.slug != text:
        return _show_page(request, link)
    return _send_on(request, link)


@csrf_exempt
@require_safe
def go(request: HttpRequest, text: str) -> HttpResponse:
    """The preview's button. A link straight to it must not skip a warning."""
    link = find_link(text)
    if link and link.works and _comes_from_our_page(request):
        return _send_on(request, link, referrer=_site_passed_on(request))
    return _show_page(request, link)


def _show_page(request: HttpRequest, link: Link | None) -> HttpResponse:
    """The button's request will name us as its referrer, so its address carries the real one."""
    referrer = request.headers.get("Referer", "")
    if referrer.startswith(f"{settings.PLAINLINK_URL}/"):
        return link_page(request, link)
    return link_page(request, link, site_of(referrer.encode("latin-1", "replace")))


def _site_passed_on(request: HttpRequest) -> str:
    """Anyone can write this parameter, so it may say no more than a Referer header could."""
    name = request.GET.get("from", "")
    return name if site_of(f"https://{name}".encode(errors="replace")) == name else DIRECT


def _comes_from_our_page(request: HttpRequest) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    origins = tuple(f"{origin}/" for origin in settings.CSRF_TRUSTED_ORIGINS)
    return request.headers.get("Referer", "").startswith(origins)


def _send_on(request: HttpRequest, link: Link, *, referrer: str | None = None) -> HttpResponse:
    headers = {
        name.lower().encode(): value.encode("latin-1", "replace")
        for name, value in request.headers.items()
    }
    source = source_of(request.method or "", headers)
    is_person = source not in (None, AUTOMATED)
    if is_person and link.visits_left is not None and not spend_visit(link):
        link.visits_left = 0
        return link_page(request, link)
    if source is not None:
        count_click(link.pk, referrer if is_person and referrer is not None else source)
    # HttpResponseRedirect would escape the address again.
    return HttpResponse(status=302, headers={"Location": link.url, "Content-Length": "0"})
