"""The field on a group's admin page that links it to the directory."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html

MAX_LENGTH = 20_000


class ClaimValuesField(forms.CharField):
    """One value a line, because a value can itself contain commas and spaces."""

    def __init__(self) -> None:
        super().__init__(
            required=False,
            max_length=MAX_LENGTH,
            widget=forms.Textarea({"rows": 3, "class": "vLargeTextField", "spellcheck": "false"}),
        )

    def to_python(self, value: Any) -> str:
        lines = (line.strip() for line in (super().to_python(value) or "").splitlines())
        return "\n".join(dict.fromkeys(filter(None, lines)))


def values_help() -> str:
    if not (claim := settings.PLAINLINK_OIDC_GROUPS_CLAIM):
        return "These have no effect, because PLAINLINK_OIDC_GROUPS_CLAIM is not set."
    return format_html(
        "Values of the claim “{}”, one a line, exactly as {} sends them. Whoever signs in there "
        "with one of them joins this group, and whoever signs in there without leaves it. "
        "Leave this empty to choose all members by hand.",
        claim,
        settings.PLAINLINK_OIDC_NAME,
    )


def overruled_help() -> str:
    """For the lists in which an administrator can still change a linked group by hand."""
    return format_html(
        "In a group with directory values, a change by hand lasts only until that member next "
        "signs in with {}.",
        settings.PLAINLINK_OIDC_NAME,
    )
