"""Edit forms that save only what the person changed, and notice when someone else changed it too.

Each field is rendered with a hidden copy of the value that the person saw.
"""

from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from shortener.core.forms import show_refusal
from shortener.core.refusals import Refusal


class FieldWithCopy(forms.BoundField):
    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        self.seen = field.prepare_value(self.initial)
        if form.is_bound:
            self.seen = field.hidden_widget().value_from_datadict(
                form.data, form.files, self.html_initial_name
            )

    def as_hidden(self, attrs: Any = None, **options: Any) -> SafeString:
        # When it shows a form again, Django would replace an empty copy by what was typed, and the
        # next attempt would then take that field for unchanged.
        return self.field.hidden_widget().render(self.html_initial_name, self.seen)


class EditsOnly(forms.BaseForm):
    """Save the fields in `changed_data`, and call `refuse_conflicts` while the row is locked."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A submission without the hidden copies is compared with the stored values instead.
        if self.is_bound and not any(name.startswith("initial-") for name in self.data):
            return
        for field in self.fields.values():
            if not (field.disabled or isinstance(field, forms.FileField)):
                field.show_hidden_initial = True
                field.bound_field_class = FieldWithCopy

    def values_of(self, stored: Any) -> dict[str, Any]:
        """What a form that is opened now would show."""
        return forms.model_to_dict(stored)

    def refuse_conflicts(self, stored: Model) -> None:
        """Mark each field that someone else has changed to another value, and raise if any."""
        current = {**self.initial, **self.values_of(stored)}
        edited = [self[name] for name in self.changed_data if name in current]
        conflicts = [
            each
            for each in edited
            if isinstance(each, FieldWithCopy)
            and each.field.has_changed(current[each.name], each.seen)
            and each.field.has_changed(current[each.name], each.data)
        ]
        for each in conflicts:
            self.add_error(each.name, _changed_to(current[each.name]))
            # The person now sees the other value, so saving again is no conflict.
            each.seen = each.field.prepare_value(current[each.name])
        if conflicts:
            message = _(
                "Nothing was saved, because someone else changed the same field after you opened "
                "this form. Save again to replace their value with yours."
            )
            raise Refusal("conflict", message, status=409)


class ModelEditsOnly(EditsOnly):
    """For a `ModelForm` in the admin, which validates and saves in one transaction."""

    instance: Any

    def _post_clean(self) -> None:
        if self.instance.pk:
            rows = type(self.instance)._base_manager.select_for_update(no_key=True)
            self.instance.refresh_from_db(from_queryset=rows)
            try:
                self.refuse_conflicts(self.instance)
            except Refusal as refusal:
                show_refusal(self, refusal)
            # Django leaves a model's field alone if it is missing from `cleaned_data`.
            for name in self.values_of(self.instance).keys() - self.changed_data:
                self.cleaned_data.pop(name, None)
        super()._post_clean()  # type: ignore[misc]


def _changed_to(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list | QuerySet) else value
    if text in (None, ""):
        return _("Someone else has emptied this field.")
    return _("Someone else has changed this to “%(value)s”.") % {"value": text}
