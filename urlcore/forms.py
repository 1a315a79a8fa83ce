"""A form field and a validator, for any Django project."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.deconstruct import deconstructible

from urlcore.errors import InvalidUrl
from urlcore.policy import DEFAULT_POLICY, Policy
from urlcore.typed.reading import normalize
from urlcore.url import Url


def _checked(text: str, policy: Policy) -> Url:
    try:
        return normalize(text, policy)
    except InvalidUrl as error:
        raise ValidationError(error.message, code=error.code) from error


class UrlField(forms.CharField):
    """Cleans what was typed to the normal form. A refusal keeps its code and message."""

    def __init__(self, *, policy: Policy = DEFAULT_POLICY, **kwargs: Any) -> None:
        self.policy = policy
        super().__init__(**{**kwargs, "strip": False})

    def to_python(self, value: Any) -> str | None:
        text = "" if value in self.empty_values else str(value)
        try:
            return _checked(text, self.policy).href
        except ValidationError as error:
            if error.code == "empty" and not self.required:
                return self.empty_value
            raise

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(initial or data) and super().has_changed(initial, data)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # Not type="url": browsers would refuse an address without a scheme.
        hints = {"inputmode": "url", "autocapitalize": "none", "spellcheck": "false"}
        return {**hints, **super().widget_attrs(widget)}


@deconstructible(path="urlcore.UrlValidator")
class UrlValidator:
    """Accepts what `normalize` accepts. It cannot change the value; `UrlField` does."""

    def __init__(self, policy: Policy = DEFAULT_POLICY) -> None:
        self.policy = policy

    def __call__(self, value: object) -> None:
        _checked(str(value), self.policy)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UrlValidator) and self.policy == other.policy

    def __hash__(self) -> int:
        return hash(self.policy)
