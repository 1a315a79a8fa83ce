"""Moving links between members and groups. No visit is answered differently afterwards."""

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shortener.core.bulk import any_of
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.members import teams_of
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.create import require_creator
from shortener.links.models import Link, locked_ids
from shortener.links.owners.manage_links import end_manage_links


def member_named(name: str) -> User:
    user = None
    if name.isprintable():
        user = User.objects.filter(username=name.strip(), is_active=True, suspended_at=None).first()
    if user is None:
        message = _("No active member has this username. Check its spelling and letter case.")
        raise Refusal("unknown-member", message, field="owner")
    return user


def team_named(user: User | None, name: str) -> Group:
    team = teams_of(user).filter(name=name).first() if user and name.isprintable() else None
    if team is None:
        raise Refusal("unknown-group", _("You are not in a group of this name."), field="group")
    return team


def one_recipient(username: str, team: Group | None) -> User | Group:
    if username and team:
        message = _("Name a member or choose a group, not both.")
        raise Refusal("invalid-request", message, field="owner")
    return team or member_named(username)


@transaction.atomic
def hand_over(links: QuerySet[Link], to: User | Group, *, by: Actor) -> int:
    """Give links to a member or a group, and return how many. They must be the actor's to give."""
    require_creator(by)
    owner, group = (to, None) if isinstance(to, User) else (None, to)
    given = Link.objects.filter(pk__in=any_of(locked_ids(links)))
    count = given.update(owner=owner, group=group)
    end_manage_links(given)
    if count:
        # By number, so that no name outlives a deleted account.
        recipient = f"member {to.pk}" if owner else f"group {to}"
        audit.record(by, "hand-over", subject=f"{count} links", reason=f"to {recipient}")
    return count


@transaction.atomic
def claim(link: Link, *, by: Actor) -> None:
    """Make an anonymous link the actor's own, which ends its manage link."""
    require_creator(by)
    if not Link.objects.filter(pk=link.pk, owner=None, group=None).update(owner=by.user):
        raise Refusal("claimed", _("Someone has already claimed this link."), status=409)
    end_manage_links(Link.objects.filter(pk=link.pk))
    audit.record(by, "claim", link=link)
