"""Carrying a new secret from its form to the page that shows it, so that Back and reload work."""

import secrets
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from shortener.forms.store import REPEAT_MINUTES, EncryptedEntry


def redirect_with_secret(request: HttpRequest, secret: object) -> HttpResponse:
    """Lead back to the form's page, where `new_secret` gives the secret to this browser alone."""
    key = secrets.token_urlsafe(24)
    _entry(request, key).take(secret, REPEAT_MINUTES * 60)
    return redirect(f"{request.path}?new={key}")


def new_secret(request: HttpRequest) -> Any:
    """The secret, or None. The caller must check that it has not been revoked since."""
    key = request.GET.get("new")
    return _entry(request, key).read() if key else None


def _entry(request: HttpRequest, key: str) -> EncryptedEntry:
    # The CSRF cookie is part of the entry's key because only the browser has it: the session's key
    # is in the database, and `key` may be in a proxy's log.
    browser = [request.COOKIES.get(settings.CSRF_COOKIE_NAME), request.session.session_key]
    return EncryptedEntry(browser, request.path, key)
