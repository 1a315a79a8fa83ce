from importlib import import_module
from typing import Any

from allauth.mfa.models import Authenticator
from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from shortener.accounts.deletion import delete_account
from shortener.identity.actors import Actor
from shortener.identity.members import has_second_factor
from shortener.identity.models import ApiToken, User
from shortener.links import audit
from shortener.links.owners.handover import delete_group

# allauth's own pages would show second-factor secrets, and offer settings that come from variables.
for package in ("account", "mfa", "socialaccount"):
    import_module(f"allauth.{package}.admin")
admin.site.unregister(
    [model for model in admin.site._registry if model.__module__.startswith("allauth.")]
)
admin.site.unregister(Group)


class TokenInline(admin.TabularInline):  # type: ignore[type-arg]
    model = ApiToken
    readonly_fields = ["name", "created_at", "last_used_on"]
    extra = max_num = 0


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    actions = ["remove_second_factor"]
    list_display = ["username", "email", "is_staff", "is_active", "suspended_at", "their_links"]
    add_fieldsets = [
        (None, {"fields": ["username", "email", "usable_password", "password1", "password2"]})
    ]

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [TokenInline] if obj and obj.api_tokens.exists() else []

    @admin.display(description="links")
    def their_links(self, user: User) -> str:
        links = reverse("admin:shortener_link_changelist", query={"owned_by": user.pk})
        return format_html('<a href="{}">Show links</a>', links)

    @admin.action(description="Remove the second factor (lost phone)", permissions=["change"])
    def remove_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        protected = [user for user in users if has_second_factor(user)]
        for user in protected:
            Authenticator.objects.filter(user=user).delete()
            audit.record(Actor.of(request), "remove-second-factor", subject=user.username)
        messages.success(request, f"Removed the second factor of {len(protected)} account(s).")

    def log_deletions(self, request: HttpRequest, queryset: QuerySet[User]) -> list[Any]:
        """The audit trail records it instead, without the name."""
        return []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_account(obj, by=Actor.of(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        # One's own account goes last, since the audit entries point at it.
        for user in sorted(queryset, key=lambda user: user == request.user):
            self.delete_model(request, user)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Tokens and notices go with the account, and need no permission of their own."""
        return [str(user) for user in objs], {"users": len(objs)}, set(), []


class GroupForm(forms.ModelForm):  # type: ignore[type-arg]
    members = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"),
        required=False,
        widget=FilteredSelectMultiple("members", is_stacked=False),
        help_text="Every member can see, change, hand over and delete the group's links.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["members"] = self.instance.user_set.all()


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin):
    form = GroupForm
    fields = ["name", "members", "permissions"]

    def get_fields(self, request: HttpRequest, obj: Group | None = None) -> Any:
        return self.fields if self.has_change_permission(request) else ["name", "permissions"]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "members" in form.changed_data:
            form.instance.user_set.set(form.cleaned_data["members"])

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        delete_group(obj, by=Actor.of(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Group]) -> None:
        for group in queryset:
            self.delete_model(request, group)
