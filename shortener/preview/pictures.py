"""The pictures of where our links end, which only their owners and moderators see."""

from datetime import timedelta

from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from shortener.identity.actors import Actor
from shortener.links.access.ownership import may_manage
from shortener.links.models import BrowserVisit, Link
from shortener.preview.assessment import browser_trace_of

KEPT_FOR = timedelta(days=30)
MAX_PICTURES = 5000


def has_picture(link: Link, *, for_moderator: bool = False) -> bool:
    """A picture of an earlier destination does not count."""
    if not (trace := browser_trace_of(link)):
        return False
    visit = getattr(link, "browser_visit", None)
    # If the trace is cut, the picture would give away what lies behind a link that is hidden now.
    return bool(visit and visit.pictured_at) and (for_moderator or not trace.is_cut)


@require_safe
@never_cache
def picture(request: HttpRequest, pk: int) -> HttpResponse:
    link = Link.objects.filter(pk=pk).select_related("trace", "browser_visit").first()
    by = Actor.of(request)
    if not (link and may_manage(by, link) and has_picture(link, for_moderator=by.is_moderator)):
        raise Http404
    return HttpResponse(bytes(link.browser_visit.picture), content_type="image/jpeg")


def prune_pictures() -> None:
    BrowserVisit.objects.filter(link__deleted_at__isnull=False).delete()
    times = BrowserVisit.objects.exclude(pictured_at=None).values_list("pictured_at", flat=True)
    surplus = times.order_by("-pictured_at")[MAX_PICTURES : MAX_PICTURES + 1]
    until = max([timezone.now() - KEPT_FOR, *filter(None, surplus)])
    BrowserVisit.objects.filter(pictured_at__lte=until).update(picture=b"", pictured_at=None)
