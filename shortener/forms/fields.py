"""What all our forms share."""

from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone

from shortener.core.refusals import Refusal

LITERAL_INPUT = {"autocapitalize": "none", "autocomplete": "off", "spellcheck": "false"}


class RawText(forms.CharField):
    """A text field that validates nothing.

    The function that receives the value checks it, and its messages say more than Django's would.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)
        self.validators.clear()


class LocalTime(forms.DateTimeField):
    """A time in our own zone, because PostgreSQL refuses some offsets that Django's field takes."""

    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        try:
            return timezone.localtime(moment) if moment else None
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid") from None


def show_refusal(form: forms.BaseForm, refusal: Refusal) -> None:
    field = refusal.field if refusal.field in form.fields else None
    form.add_error(field, forms.ValidationError(refusal.message, refusal.code))
