"""Fixes the date on which an absent member's tokens lapse, and mails it to them once."""

from datetime import datetime

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from shortener.accounts.directory.lapsing import allowed_absence, notice_period, renewal_page
from shortener.identity.models import User


def announce_lapses() -> None:
    if not allowed_absence():
        # Forget the dates, so that members get notice again if the setting is turned back on.
        User.objects.exclude(tokens_lapse_at=None).update(tokens_lapse_at=None)
        return
    lapse_at = timezone.now() + notice_period()
    untold = _untold(due_by=lapse_at)
    for user in untold:
        with transaction.atomic():
            # The update matches nothing if another node was first, or the member has just signed
            # in. The mail enters the outbox in the same transaction.
            if untold.filter(pk=user.pk).update(tokens_lapse_at=lapse_at):
                _mail(user, lapse_at)


def _untold(due_by: datetime) -> QuerySet[User]:
    return (
        User.objects.filter(Exists(SocialAccount.objects.filter(user=OuterRef("pk"))))
        .alias(since=Coalesce("provider_sign_in_at", "date_joined"))
        .filter(since__lte=due_by - allowed_absence())
        .filter(Q(tokens_lapse_at=None) | Q(tokens_lapse_at__lt=F("since") + allowed_absence()))
    )


def _mail(user: User, lapse_at: datetime) -> None:
    if not (settings.PLAINLINK_SENDS_MAIL and user.email and user.is_active):
        return
    tokens = user.api_tokens.exclude(last_day__lt=timezone.localdate(lapse_at))
    secrets = [*tokens, *user.yourls_signatures.filter(revoked_at=None)]
    if not secrets:
        return
    context = {
        "username": user.username,
        "secrets": secrets,
        "lapse_at": lapse_at,
        "provider": settings.PLAINLINK_OIDC_NAME,
        "page": renewal_page(),
    }
    with translation.override(user.language or settings.LANGUAGE_CODE):
        subject = _("Sign in to keep your tokens and signatures working")
        body = render_to_string("accounts/lapse_mail.txt", context)
    send_mail(f"[{settings.PLAINLINK_NAME}] {subject}", body, None, [user.email])
