"""Adapters that change django-allauth's default behaviour."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import get_language
from django.utils.translation import gettext as _

import urlcore
from shortener.core.addresses import absolute, own_path
from shortener.core.refusals import Refusal
from shortener.identity.members import is_provider_only
from shortener.identity.models import User
from shortener.links.pages import qr

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.PLAINLINK_SIGNUP == "open"

    def get_client_ip(self, request: HttpRequest) -> str:
        return ""

    def get_http_user_agent(self, request: HttpRequest) -> str:
        return ""

    def is_safe_url(self, url: str) -> bool:
        # Never go to /-/go/ after signing in. The request would come from our own site, so it would
        # look as if the visitor had pressed the button on a link's preview.
        target = urlcore.analyze(url, absolute(self.request.path)).url
        is_button = target is not None and (own_path(target) or "").startswith("-/go/")
        return not is_button and bool(super().is_safe_url(url))

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        User.objects.filter(pk=user.pk).update(language=get_language())

    def is_reauthentication_required(self, **options: Any) -> bool:
        # Someone who signs in only through the provider has no password or code that we could ask
        # for.
        return bool(self.get_reauthentication_methods(self.request.user))

    def set_password(self, user: User, password: str) -> None:
        require_password_allowed(user)
        super().set_password(user, password)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # Skip a provider-only account without saying so. Otherwise the form would tell a stranger
        # that this e-mail address has an account.
        if not is_provider_only(user):
            super().send_password_reset_mail(user, email, context)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        # Drop the "signed in" and "signed out" messages. The next page may not show messages, and
        # they would then appear much later.
        if not (message_template or "").endswith(("/logged_in.txt", "/logged_out.txt")):
            super().add_message(request, level, message_template, *args, **more)

    def format_email_subject(self, subject: str) -> str:
        return f"[{settings.PLAINLINK_NAME}] {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = {"name": settings.PLAINLINK_NAME, "domain": settings.PLAINLINK_URL}
        super().send_mail(template_prefix, email, context | {"current_site": site})


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return settings.PLAINLINK_SIGNUP != "closed"

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        # Some providers put the person's IP address among their claims, so we keep only the claims
        # that name the account.
        account = sociallogin.account
        claims = account.extra_data.get("userinfo", {})
        kept = {key: claims[key] for key in ("sub", "preferred_username") if key in claims}
        account.extra_data = {"userinfo": kept}
        sociallogin.state.pop("id_token", None)
        if account.pk:
            account.save()

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **more: Any
    ) -> None:
        if exception:
            logger.warning("Signing in at the OpenID Connect provider failed: %r", exception)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def get_totp_issuer(self) -> str:
        return str(settings.PLAINLINK_NAME)

    def build_totp_svg(self, url: str) -> str:
        # Our own QR code has a white background. Without one, cameras cannot read it in the dark
        # theme.
        return qr.image(url, "svg").decode()


def require_password_allowed(user: User) -> None:
    if is_provider_only(user):
        message = _("This account signs in through its provider, so it cannot have a password.")
        raise Refusal("forbidden", message, status=403)


def provider_unreachable(error: Exception) -> Refusal:
    logger.warning("The OpenID Connect provider cannot be reached: %r", error)
    message = _("The sign-in provider cannot be reached just now. Try again in a moment.")
    return Refusal("unavailable", message, status=503, retry_after=30)
