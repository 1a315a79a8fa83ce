"""The page behind the link that confirms an e-mail address, and the notice to the former one."""

from allauth.account.models import EmailConfirmationHMAC
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.mail import send_mail
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.database.locks import Lock, hold
from shortener.identity.members import signed_in
from shortener.identity.models import User


def confirm_email(request: HttpRequest, key: str) -> HttpResponse:
    """The link alone is not enough, because a mistyped address sends it to a stranger."""
    row = _confirmation(key).email_address
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    if row.user != signed_in(request):
        message = _(
            "Another account asked for this address. If it is yours, sign in with that account "
            "and open the link again."
        )
        raise Refusal("forbidden", message, status=403)
    if request.method != "POST":
        return render(request, "account/email_confirm.html", {"address": row.email})
    with transaction.atomic():
        hold(Lock.FIRST_ACCOUNT)
        # The change may have been confirmed or cancelled while we waited for the lock.
        confirmation = _confirmation(key)
        user = confirmation.email_address.user
        former = user.email
        user.require_free_address(row.email)
        confirmation.confirm(request)
        tell_former_address(user, former)
    return redirect("account_email")


def tell_former_address(user: User, former: str) -> None:
    if not former or former.lower() == user.email.lower():
        return
    with translation.override(user.language or settings.LANGUAGE_CODE):
        subject = _("Your e-mail address was changed")
        context = {"user": user, "site": settings.PLAINLINK_URL}
        body = render_to_string("accounts/address_changed_mail.txt", context)
    send_mail(f"[{settings.PLAINLINK_NAME}] {subject}", body, None, [former])


def _confirmation(key: str) -> EmailConfirmationHMAC:
    confirmation = EmailConfirmationHMAC.from_key(key)
    if confirmation is None:
        message = _(
            "This link has been used, was cancelled or is over three days old. Under “Account” you "
            "can see your address and ask for a new link."
        )
        raise Refusal("not-found", message, status=404)
    return confirmation
