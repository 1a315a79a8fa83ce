"""Carrying a new secret from its form to the page that shows it, so that Back and reload work."""

import secrets
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from shortener.core.submissions.store import REPEAT_MINUTES, Slot


def redirect_with_secret(request: HttpRequest, secret: object) -> HttpResponse:
    """Lead back to the form's page, where `new_secret` gives the secret to this browser alone."""
    key = secrets.token_urlsafe(24)
    _slot(request, key).take(secret, REPEAT_MINUTES * 60)
    return redirect(f"{request.path}?new={key}")


def new_secret(request: HttpRequest) -> Any:
    """The secret, or None. The caller must check that it has not been revoked since."""
    key = request.GET.get("new")
    return _slot(request, key).read() if key else None


def _slot(request: HttpRequest, key: str) -> Slot:
    # The database holds the session's key and a proxy may log `key`. Neither has the CSRF secret.
    browser = [request.COOKIES.get(settings.CSRF_COOKIE_NAME), request.session.session_key]
    return Slot(browser, request.path, key)
