"""Questions about a member: their groups, and how they sign in."""

from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest

from shortener.identity.groups import GROUPS
from shortener.identity.models import User


def signed_in(request: HttpRequest) -> User:
    """The member behind a view that requires one."""
    assert isinstance(request.user, User)
    return request.user


def teams() -> QuerySet[Group]:
    """The built-in groups grant rights in the admin, and own no links."""
    return Group.objects.exclude(name__in=GROUPS).order_by("name")


def teams_of(user: User) -> QuerySet[Group]:
    return teams().filter(user=user)


def has_second_factor(user: User) -> bool:
    return bool(is_mfa_enabled(user))


def is_provider_only(user: User) -> bool:
    """A password would get round the provider's second factor, and outlast removal there."""
    return not user.has_usable_password() and bool(SocialAccount.objects.filter(user=user).exists())
