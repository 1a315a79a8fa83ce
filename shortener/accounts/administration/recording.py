"""Writes what an admin form did to an account or a group into the audit trail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import Group

from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit

# What changed in these fields is recorded in more detail.
_NOT_LISTED = {"groups", "members", "directory_values", "permissions", "user_permissions"}


@contextmanager
def recording(form: Any, by: Actor, *, is_new: bool) -> Iterator[None]:
    """Save the form's groups, members and permissions inside this block."""
    target = form.instance
    memberships, permissions = _memberships(target), _permissions(target)
    yield
    edited = [] if is_new else form.changed_data
    changes = [_field(form, name) for name in edited if name not in _NOT_LISTED]
    changes += [f"granted {name}" for name in sorted(_permissions(target) - permissions)]
    changes += [f"withdrew {name}" for name in sorted(permissions - _permissions(target))]
    if is_new or changes:
        is_group = isinstance(target, Group)
        action = f"{'add' if is_new else 'change'}-{'group' if is_group else 'account'}"
        subject = f"group {target.name}" if is_group else f"member {target.pk}"
        audit.record(by, action, subject=subject, reason="; ".join(changes))
    now = _memberships(target)
    for action, pairs in (("leave-group", memberships - now), ("join-group", now - memberships)):
        for user_id, group_name in sorted(pairs):
            audit.record(by, action, subject=f"member {user_id}", reason=group_name)


def _field(form: Any, name: str) -> str:
    """Names and addresses are left out, because the entry outlives the account."""
    label, value = str(form[name].label).lower(), getattr(form.instance, name)
    return f"{label}: {'on' if value else 'off'}" if isinstance(value, bool) else label


def _memberships(target: User | Group) -> set[tuple[int, str]]:
    side = "group" if isinstance(target, Group) else "user"
    rows = User.groups.through.objects.filter(**{side: target})
    return set(rows.values_list("user_id", "group__name"))


def _permissions(target: User | Group) -> set[str]:
    held = target.permissions if isinstance(target, Group) else target.user_permissions
    return set(held.values_list("codename", flat=True))
