"""Checks that all sign-in pages share, including the admin's own form."""

from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.utils import perform_login
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from requests import RequestException

from shortener.accounts.sign_in.adapters import provider_unreachable, require_password_allowed
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.screening import ratelimits
from shortener.web.views import View


def guarded(view: View) -> View:
    """Wrap a sign-in view with our own checks.

    Attempts are rate-limited, a provider-only account cannot set a password, and an unreachable
    provider or one of allauth's limits gives a clear error.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, **parameters: str) -> HttpResponse:
        name = request.resolver_match and request.resolver_match.url_name
        # A GET counts as an attempt too if its path has a parameter, since it may carry a code or
        # key that could be guessed.
        if name != "account_logout" and (request.method == "POST" or parameters):
            ratelimits.spend(ratelimits.SIGN_IN, Actor.visitor(request))
        if name == "account_set_password" and isinstance(request.user, User):
            require_password_allowed(request.user)
        try:
            response = view(request, **parameters)
        except RequestException as error:
            raise provider_unreachable(error) from error
        if response.status_code == 429 and "Retry-After" not in response:
            # This is allauth's bare page. Its limits that end there all count for one minute.
            raise too_many_attempts()
        return response

    return wrapper


def too_many_attempts() -> Refusal:
    message = _("You have tried this too often. Wait a minute, then try again.")
    return Refusal("rate-limited", message, status=429, retry_after=60)


class StaffForm(AdminAuthenticationForm):
    """The admin's sign-in form. It asks allauth, so both forms share a wrong-password limit."""

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            user = get_adapter().authenticate(self.request, **self.cleaned_data)
            if user is None:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(user)
            self.user_cache = user
        return self.cleaned_data

    def confirm_login_allowed(self, user: Any) -> None:
        if not (user.is_active and user.counts_as_staff):
            raise self.get_invalid_login_error()


class StaffLogin(LoginView):
    form_class = StaffForm
    template_name = "admin/login.html"
    next_page = "admin:index"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return admin.site.login(request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = {"title": _("Sign in"), "app_path": reverse("admin:login")}
        return super().get_context_data(**admin.site.each_context(self.request) | page | context)

    def get_success_url(self) -> str:
        url = super().get_success_url()
        return url if get_adapter().is_safe_url(url) else self.get_default_redirect_url()

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        # allauth asks for the second factor, if there is one, before it starts the session.
        response: HttpResponse = perform_login(
            self.request, form.get_user(), redirect_url=self.get_success_url()
        )
        return response
