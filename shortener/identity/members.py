"""Questions about a member: their groups, and how they sign in."""

from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.database.locks import Lock, hold
from shortener.identity.groups import GROUPS
from shortener.identity.models import User


def signed_in(request: HttpRequest) -> User:
    """The signed-in member. Call it only in a view that requires signing in."""
    assert isinstance(request.user, User)
    return request.user


def require_another_administrator(user: User) -> None:
    """Call this in the transaction that ends `user`'s time as an administrator."""
    hold(Lock.FIRST_ACCOUNT)
    # Someone who enters the admin only through a group could lose that with the group.
    others = User.objects.exclude(pk=user.pk).filter(is_superuser=True, is_staff=True)
    if not others.filter(is_active=True, suspended_at=None).exists():
        message = _("This is the only administrator. Make someone else an administrator first.")
        raise Refusal("last-administrator", message, status=409)


def teams() -> QuerySet[Group]:
    """The groups that can own links: all but the built-in ones, which only grant admin rights."""
    return Group.objects.exclude(name__in=GROUPS).order_by("name")


def teams_of(user: User) -> QuerySet[Group]:
    return teams().filter(user=user)


def has_second_factor(user: User) -> bool:
    return bool(is_mfa_enabled(user))


def uses_provider(user: User) -> bool:
    """Whether the account is connected to the OpenID Connect provider, with a password or not."""
    return bool(SocialAccount.objects.filter(user=user).exists())


def is_provider_only(user: User) -> bool:
    """Whether the member signs in only through the OpenID Connect provider.

    Such an account must not get a password. It would bypass the provider's second factor, and would
    keep working after the provider has removed the person.
    """
    return not user.has_usable_password() and uses_provider(user)
