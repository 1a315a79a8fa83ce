from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from shortener.links.refusals import Refusal


class RawText(forms.CharField):
    """Leaves every check to the link functions, whose messages name the cause."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)
        self.validators.clear()


def show_refusal(form: forms.BaseForm, refusal: Refusal) -> None:
    field = refusal.field if refusal.field in form.fields else None
    form.add_error(field, forms.ValidationError(refusal.message, refusal.code))


LITERAL_INPUT = {"autocapitalize": "none", "autocomplete": "off", "spellcheck": "false"}


class ShortenForm(forms.Form):
    url = RawText(
        label=_("Long address"),
        widget=forms.TextInput(
            LITERAL_INPUT | {"inputmode": "url", "placeholder": "example.org/a/long/address"}
        ),
    )
    slug = RawText(
        label=_("Short name (optional)"),
        help_text=_("Letters, digits, - and _. Leave it empty for a random one."),
        widget=forms.TextInput(LITERAL_INPUT),
    )
    remove_tracking = forms.BooleanField(
        label=_("Remove tracking parameters, such as utm_source"), required=False
    )
