"""Whose links are whose. Every page and call that shows or changes a link asks here."""

from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from shortener.accounts.actors import Actor
from shortener.accounts.models import User
from shortener.links.models import Link
from shortener.moderation.groups import GROUPS


def signed_in(request: HttpRequest) -> User:
    """The member behind a view that requires one."""
    assert isinstance(request.user, User)
    return request.user


def teams() -> QuerySet[Group]:
    """The built-in groups grant rights in the admin, and own no links."""
    return Group.objects.exclude(name__in=GROUPS).order_by("name")


def teams_of(user: User) -> QuerySet[Group]:
    return teams().filter(user=user)


def links_of(user: User) -> QuerySet[Link]:
    """The member's own links and those of their groups, deleted ones included."""
    # With a subquery in its place, the database would use neither index.
    team_ids = list(teams_of(user).values_list("pk", flat=True))
    return Link.objects.filter(Q(owner=user) | Q(group__in=team_ids))


def owns(user: User | None, link: Link) -> bool:
    if user is None:
        return False
    if link.owner_id == user.pk:
        return True
    return link.group_id is not None and teams_of(user).filter(pk=link.group_id).exists()


def may_manage(actor: Actor, link: Link) -> bool:
    """Whether the actor may see the link's counts and delete it."""
    return owns(actor.user, link) or actor.is_moderator


def may_change(actor: Actor, link: Link) -> bool:
    """Whether the actor may edit the link and hand it over. Moderating gives no such right."""
    user = actor.user
    return owns(user, link) or bool(user and user.has_perm("shortener.change_link"))


def has_second_factor(user: User) -> bool:
    return bool(is_mfa_enabled(user))


def is_provider_only(user: User) -> bool:
    """A password would get round the provider's second factor, and outlast removal there."""
    return not user.has_usable_password() and bool(SocialAccount.objects.filter(user=user).exists())
