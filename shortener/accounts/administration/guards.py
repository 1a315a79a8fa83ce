"""Applies the rules of `rights` to the admin's pages for accounts and groups."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest

from shortener.accounts.administration.rights import STATUSES, lacking, rights_beyond
from shortener.identity.members import signed_in
from shortener.identity.models import User

MAX_NAMED = 5


class GrantsOnlyOwnRights(forms.ModelForm):  # type: ignore[type-arg]
    editor: User

    def clean(self) -> dict[str, Any] | None:
        for name in self.changed_data:
            if (value := self.cleaned_data.get(name)) and (missing := self._lacking(name, value)):
                self.add_error(name, f"You cannot grant what you lack: {_named(missing)}.")
        return super().clean()

    def _lacking(self, name: str, value: Any) -> list[str]:
        if name in STATUSES:
            return lacking(self.editor, statuses=[name])
        if name in ("permissions", "user_permissions"):
            return lacking(self.editor, permissions=value)
        return lacking(self.editor, groups=value) if name == "groups" else []


class WithinOwnRights(admin.ModelAdmin):  # type: ignore[type-arg]
    """Shows an account or group read-only to staff who lack one of its rights."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not _beyond(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not _beyond(request, obj)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any
    ) -> Any:
        # Django makes a new class on every call, so no other request sees this attribute.
        form: Any = super().get_form(request, obj, change=change, **options)
        form.editor = request.user
        return form

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **more: Any
    ) -> Any:
        if self.has_change_permission(request):
            may_change(request, context["original"])
        return super().render_change_form(request, context, *args, **more)


def may_change(request: HttpRequest, target: Any) -> bool:
    """If not, the page says why."""
    if missing := _beyond(request, target):
        text = f"You cannot change “{target}”, which has rights that you lack: {_named(missing)}."
        messages.warning(request, text)
    return not missing


def _beyond(request: HttpRequest, target: Any) -> list[str]:
    return rights_beyond(signed_in(request), target) if target else []


def _named(rights: list[str]) -> str:
    more = f" and {len(rights) - MAX_NAMED} more" if len(rights) > MAX_NAMED else ""
    return ", ".join(rights[:MAX_NAMED]) + more
