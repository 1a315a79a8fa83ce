"""Keeps a member's groups in step with the directory, for the groups that are linked to it."""

from collections.abc import Collection

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction
from django.utils import timezone

from shortener.accounts.directory.claims import comparable
from shortener.accounts.directory.lapsing import has_lapsed
from shortener.identity.actors import Actor
from shortener.identity.models import DirectoryGroup, User
from shortener.links import audit

DIRECTORY = Actor(system="directory")


def groups_for(values: Collection[str]) -> list[int]:
    """The ids of the groups that are linked to one of these values."""
    return [
        linked.pk
        for linked in DirectoryGroup.objects.all()
        if any(comparable(value) in values for value in linked.claim_values)
    ]


def set_linked_groups(
    user: User, wanted: Collection[int], *, may_join: bool = True, by: Actor = DIRECTORY
) -> None:
    """Of the linked groups, leave the member in only those `wanted`. Other groups stay."""
    if not settings.PLAINLINK_OIDC_GROUPS_CLAIM:
        return
    with transaction.atomic():
        # Lock the account, so that two sign-ins at once record each change only once.
        User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
        linked = Group.objects.filter(directory__isnull=False).order_by("name")
        for group in linked.filter(user=user).exclude(pk__in=wanted):
            group.user_set.remove(user.pk)
            audit.record(by, "leave-group", subject=f"member {user.pk}", reason=group.name)
        for group in linked.filter(pk__in=wanted if may_join else []).exclude(user=user):
            group.user_set.add(user.pk)
            audit.record(by, "join-group", subject=f"member {user.pk}", reason=group.name)


def remove_absent_members() -> None:
    """Linked groups end with the tokens, or a password would keep a leaver in them for good."""
    absent = User.objects.filter(tokens_lapse_at__lte=timezone.now())
    for pk in set(absent.filter(groups__directory__isnull=False).values_list("pk", flat=True)):
        with transaction.atomic():
            # Read the account again under its lock, since the member may have just signed in.
            user = absent.select_for_update(no_key=True).filter(pk=pk).first()
            if user and has_lapsed(user):
                set_linked_groups(user, [])


def linked_values(group: Group) -> list[str]:
    return group.directory.claim_values if hasattr(group, "directory") else []


def link_group(group: Group, values: list[str], *, by: Actor) -> None:
    """Without values the group is no longer linked, and keeps the members that it has."""
    if values:
        DirectoryGroup.objects.update_or_create({"claim_values": values}, group=group)
    else:
        DirectoryGroup.objects.filter(group=group).delete()
    action = "link-group" if values else "unlink-group"
    audit.record(by, action, subject=f"group {group.name}", reason="; ".join(values))
