"""The groups that every installation starts with."""

from typing import Any

from django.contrib.auth.models import Group, Permission

GROUPS = {
    "Moderators": [
        *("view_link", "moderate_link", "view_report", "view_auditentry"),
        *("view_rule", "add_rule", "delete_rule"),
        *("view_feed", "add_feed", "change_feed", "delete_feed"),
    ],
    "Help desk": ["view_link"],
}


def create_groups(**signal: Any) -> None:
    """Runs after each migration. A group that exists keeps the rights that it was given."""
    if "apps" in signal and "shortener" not in signal["apps"].all_models:
        return
    ours = Permission.objects.filter(content_type__app_label="shortener")
    for name, rights in GROUPS.items():
        group, is_new = Group.objects.get_or_create(name=name)
        if is_new:
            group.permissions.set(ours.filter(codename__in=rights))
