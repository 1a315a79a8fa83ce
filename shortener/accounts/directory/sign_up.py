"""New accounts from the OpenID Connect provider.

An import finds a link's owner by name or e-mail address. So both come from the provider alone, and
the person never chooses them here.
"""

import secrets
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.socialaccount.forms import SignupForm
from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.database.locks import Lock, hold
from shortener.identity.models import User

MAX_STEM_LENGTH = 100


class SeparateAccountForm(SignupForm):  # type: ignore[misc]
    """Shown if another account has the address. It only asks whether to go on without one."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields.clear()


def claim_address(address: str) -> bool:
    """Whether no account has this address. If so, members' requests to change to it end."""
    if User.objects.with_address(address):
        return False
    # allauth would treat an address as taken as soon as any member has asked for it.
    EmailAddress.objects.filter(email=address.lower()).delete()
    return True


@transaction.atomic
def create_account(request: HttpRequest, sociallogin: Any) -> User:
    hold(Lock.FIRST_ACCOUNT)
    user: User = sociallogin.user
    identity = sociallogin.account
    if SocialAccount.objects.filter(provider=identity.provider, uid=identity.uid).exists():
        raise Refusal("conflict", _("You have an account by now. Sign in again."), status=409)
    if not claim_address(user.email):
        user.email, sociallogin.email_addresses = "", []
    user.username = _username(user)
    user.set_unusable_password()
    sociallogin.save(request)
    return user


def _username(user: User) -> str:
    try:
        return str(get_adapter().clean_username(user.username))
    except ValidationError:
        # Many providers let people edit their first name. The random ending keeps a name that is
        # made from it apart from any that an import may bring.
        sources = [user.first_name, user.last_name, user.email, "user"]
        stem = get_adapter().generate_unique_username(sources)
        return f"{stem[:MAX_STEM_LENGTH]}-{secrets.token_hex(3)}"
