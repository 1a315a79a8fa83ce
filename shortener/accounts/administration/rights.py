"""Nobody grants a right that they lack, or changes an account or group that has such a right.

Whoever can set an account's password or address can act as that account, and whoever can change a
group can join it. So both count as gaining its rights.
"""

from collections.abc import Iterable

from django.contrib.auth.models import Group, Permission

from shortener.identity.models import User
from shortener.links.domains.models import Creators, Domain
from shortener.links.models import Link

STATUSES = {"is_superuser": "superuser status", "is_staff": "staff status"}


def lacking(
    by: User,
    *,
    statuses: Iterable[str] = (),
    permissions: Iterable[Permission] = (),
    groups: Iterable[Group] = (),
) -> list[str]:
    """Names the rights among these, and among those of the groups, that `by` does not have."""
    if by.is_superuser:
        return []
    foreign = Group.objects.filter(pk__in=[group.pk for group in groups]).exclude(user=by)
    permissions = {*permissions, *Permission.objects.filter(group__in=foreign)}
    domains = Domain.objects.filter(creators=Creators.GROUPS, groups__in=foreign)
    return [
        *(STATUSES[name] for name in statuses if not getattr(by, name)),
        *sorted(f"“{each.name}”" for each in permissions if not by.has_perm(_label(each))),
        *(f"the domain {domain}" for domain in domains.exclude(groups__user=by).distinct()),
        *(
            f"the links of “{group}”"
            for group in foreign
            if not by.has_perm("shortener.change_link")
            and Link.objects.filter(group=group).exists()
        ),
    ]


def rights_beyond(by: User, target: User | Group) -> list[str]:
    """The rights that the target has and `by` lacks. Those of an inactive account count too."""
    if isinstance(target, Group):
        return lacking(by, groups=[target])
    return lacking(
        by,
        statuses=[name for name in STATUSES if getattr(target, name)],
        permissions=target.user_permissions.all(),
        groups=target.groups.all(),
    )


def _label(permission: Permission) -> str:
    return f"{permission.content_type.app_label}.{permission.codename}"
