"""Telling our own forms from those on other sites' pages."""

from django.conf import settings
from django.http import HttpRequest


def comes_from_another_site(request: HttpRequest) -> bool:
    """Browsers name the origin of every form that one site sends to another."""
    if (origin := request.headers.get("Origin")) is not None:
        return origin not in settings.CSRF_TRUSTED_ORIGINS
    return request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
