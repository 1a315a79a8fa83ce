"""Keeps a submitted form while the member is asked for their password, and then sends it on.

allauth would keep the whole request, with the member's IP address, browser and cookies.
"""

import copy
import time
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from allauth.account.adapter import get_adapter
from allauth.core.exceptions import ReauthenticationRequired
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin

from shortener.web.views import View

SESSION_KEY = "form_at_prompt"
# The pages on which a member answers the prompt: by password, by the app's code or by a mailed one.
PROMPTS = {"account_reauthenticate", "mfa_reauthenticate", "account_confirm_reauthentication_code"}


class PasswordPrompt(MiddlewareMixin):
    """List it after allauth's middleware, so that it sees the exception first."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, ReauthenticationRequired):
            return None
        here = request.get_full_path()
        if not request.user.is_authenticated:
            return redirect_to_login(here)
        methods = get_adapter().get_reauthentication_methods(request.user)
        if not methods:
            raise PermissionDenied
        if request.method == "POST":
            request.session[SESSION_KEY] = _kept(request)
        else:
            # A form that was given up at an earlier prompt must not be sent after this one.
            request.session.pop(SESSION_KEY, None)
        return redirect(f"{methods[0]['url']}?{urlencode({'next': here})}")


def sends_kept_form(view: View) -> View:
    """Wrap allauth's views, whose prompts redirect once the member has passed them."""

    @wraps(view)
    def wrapper(request: HttpRequest, **parameters: str) -> HttpResponse:
        response = view(request, **parameters)
        name = request.resolver_match and request.resolver_match.url_name
        if name in PROMPTS and request.method == "POST" and "Location" in response:
            kept = request.session.pop(SESSION_KEY, None)
            if kept and kept["page"] == response["Location"]:
                return _send(request, kept)
        return response

    return wrapper


def _send(request: HttpRequest, kept: dict[str, Any]) -> HttpResponse:
    again = copy.copy(request)
    again.path, again.path_info = kept["path"], kept["path_info"]
    again.GET, again.POST = QueryDict(kept["query"]), QueryDict(kept["fields"])
    again.resolver_match = route = resolve(again.path_info)
    request.first_sent_at = kept["at"]  # type: ignore[attr-defined]
    response: HttpResponse = route.func(again, *route.args, **route.kwargs)
    return response


def _kept(request: HttpRequest) -> dict[str, Any]:
    # The CSRF token is a copy of a cookie.
    fields = [
        (name, values)
        for name, values in request.POST.lists()
        if name != "csrfmiddlewaretoken" and "password" not in name
    ]
    return {
        "page": request.get_full_path(),
        "path": request.path,
        "path_info": request.path_info,
        "query": request.GET.urlencode(),
        "fields": urlencode(fields, doseq=True),
        "at": time.time(),
    }
