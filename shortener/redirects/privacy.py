"""The page that tells visitors what is kept. Its figures come from the code that keeps it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from shortener.clicks.models import MAX_SITES_A_DAY
from shortener.forms.store import REPEAT_MINUTES, UNSENT_MINUTES
from shortener.links.pages.views import MANAGE_COOKIE, MANAGE_COOKIE_MINUTES
from shortener.screening import ratelimits


@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    limits = [value for value in vars(ratelimits).values() if isinstance(value, ratelimits.Limit)]
    context = {
        "max_sites": MAX_SITES_A_DAY,
        "limits_rates": settings.PLAINLINK_RATE_LIMIT,
        "rate_minutes": max(limit.seconds for limit in limits) // 60,
        "repeat_minutes": REPEAT_MINUTES,
        "unsent_minutes": UNSENT_MINUTES,
        "manage_cookie": MANAGE_COOKIE,
        "manage_minutes": MANAGE_COOKIE_MINUTES,
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
        "session_cookie": settings.SESSION_COOKIE_NAME,
        "has_message_cookie": "session" not in settings.MESSAGE_STORAGE,
        "session_days": settings.SESSION_COOKIE_AGE // (24 * 3600),
    }
    return render(request, "redirects/privacy.html", context)
