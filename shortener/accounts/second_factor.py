"""Our versions of allauth's forms for the second factor."""

from typing import Any

from allauth.core import context
from allauth.mfa import app_settings
from allauth.mfa.base import forms as prompts
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal import auth as totp
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

RECOVERY_HINT = _("No phone at hand? Enter one of your recovery codes instead.")


class SetupForm(ActivateTOTPForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        # allauth makes a new secret on every view, though the last one may have been scanned.
        secret = totp.get_totp_secret()
        super().__init__(*args, **options)
        self.secret = context.request.session[totp.SECRET_SESSION_KEY] = secret

    def clean_code(self) -> str:
        """A code that waited at the password prompt is judged by the time when it was sent."""
        code: str = self.cleaned_data["code"]
        if sent_at := getattr(context.request, "first_sent_at", None):
            step, slack = int(sent_at) // app_settings.TOTP_PERIOD, app_settings.TOTP_TOLERANCE
            for near in range(step - slack, step + slack + 1):
                right = totp.format_hotp_value(totp.hotp_value(self.secret, near))
                if constant_time_compare(code.replace(" ", ""), right):
                    return code
        return str(super().clean_code())


class MentionsRecoveryCodes:
    fields: dict[str, Any]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["code"].help_text = RECOVERY_HINT


class SignInForm(MentionsRecoveryCodes, prompts.AuthenticateForm):  # type: ignore[misc]
    pass


class PromptForm(MentionsRecoveryCodes, prompts.ReauthenticateForm):  # type: ignore[misc]
    pass
