"""What all our forms share."""

from typing import Any

from django import forms

from shortener.core.refusals import Refusal

LITERAL_INPUT = {"autocapitalize": "none", "autocomplete": "off", "spellcheck": "false"}


class RawText(forms.CharField):
    """Leaves every check to the link functions, whose messages name the cause."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)
        self.validators.clear()


def show_refusal(form: forms.BaseForm, refusal: Refusal) -> None:
    field = refusal.field if refusal.field in form.fields else None
    form.add_error(field, forms.ValidationError(refusal.message, refusal.code))
