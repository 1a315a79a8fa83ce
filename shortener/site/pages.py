"""Small fixed responses for monitors, crawlers and browsers."""

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static


def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")


def live(request: HttpRequest) -> HttpResponse:
    """Answer "ok" even while the database is down, since restarting Plainlink would not help."""
    return HttpResponse("ok\n", content_type="text/plain")


def robots(request: HttpRequest) -> HttpResponse:
    prefix = settings.FORCE_SCRIPT_NAME or ""
    rules = [
        f"Disallow: {prefix}{path}" for path in ("/-/", "/admin/", "/api/", "/expand?", "/*+$")
    ]
    return HttpResponse("\n".join(["User-agent: *", *rules, ""]), content_type="text/plain")


def favicon(request: HttpRequest) -> HttpResponse:
    return redirect(static("plainlink/icon.svg"))
