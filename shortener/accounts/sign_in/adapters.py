"""Adapters that change django-allauth's default behaviour."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import get_language
from django.utils.translation import gettext as _

import urlcore
from shortener.accounts.directory import sign_ins, sign_up
from shortener.accounts.sign_in import factor_secrets
from shortener.core.concurrency import Semaphore, release_connection
from shortener.core.refusals import Refusal
from shortener.identity.members import is_provider_only
from shortener.identity.models import User
from shortener.links.pages import qr
from shortener.web.addresses import absolute, own_path

logger = logging.getLogger(__name__)

# A provider that hangs must not take all of a worker's threads.
_provider_calls = Semaphore(at_once=8)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.PLAINLINK_SIGNUP == "open"

    def validate_unique_email(self, email: str) -> str:
        # allauth's own check misses an address that is stored with capital letters.
        if User.objects.with_address(email):
            raise self.validation_error("email_taken")
        return email

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        super().save_user(request, user, form, commit=False)
        user.chose_own_name = True
        with transaction.atomic():
            # Someone else may have taken the address since the form was checked.
            user.require_free_address(user.email)
            user.save()
        return user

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
        user.set_password(password)
        # Saving every field would undo a deactivation that happened while the hash was computed.
        user.save(update_fields=["password"])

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

    def is_auto_signup_allowed(self, request: HttpRequest, sociallogin: Any) -> bool:
        return sign_up.claim_address(sociallogin.user.email)

    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        return sign_up.create_account(request, sociallogin)

    def get_requests_session(self) -> Any:
        """allauth makes every call to the provider through this session."""
        session = super().get_requests_session()
        send = session.request

        def request(*args: Any, **options: Any) -> Any:
            release_connection()
            with _provider_calls.hold():
                return send(*args, **options)

        session.request = request
        return session

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> Any:
        # allauth calls this for every answer of the provider, before it stores the claims. Some
        # providers put the person's IP address among them, so we keep only those that name the
        # account.
        sign_ins.read_answer(sociallogin)
        account = sociallogin.account
        claims = account.extra_data.get("userinfo", {})
        kept = {key: claims[key] for key in ("sub", "preferred_username") if key in claims}
        account.extra_data = {"userinfo": kept}
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        # While a sign-in waits for a second factor, allauth would keep the provider's tokens in
        # the session.
        sociallogin.token = None
        sociallogin.state.pop("id_token", None)
        sign_ins.begin_sign_in(request, sociallogin)

    def validate_disconnect(self, account: Any, accounts: Any) -> None:
        # Otherwise someone who has left could revive their tokens with their password.
        if settings.PLAINLINK_OIDC_TOKEN_DAYS and len(accounts) == 1:
            message = _("On this service, only an administrator can disconnect %(provider)s.")
            raise ValidationError(message % {"provider": settings.PLAINLINK_OIDC_NAME})

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **more: Any
    ) -> None:
        # A provider names its own reason in the address, such as `invalid_scope`.
        if cause := exception or request.GET.get("error", "")[:100]:
            logger.warning("Signing in at the OpenID Connect provider failed: %r", cause)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    encrypt = staticmethod(factor_secrets.encrypt)
    decrypt = staticmethod(factor_secrets.decrypt)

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
