"""What a form has sent, in the words that the person saw on its page."""

import inspect
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from django import forms
from django.forms.utils import pretty_name
from django.urls import get_script_prefix, resolve
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shortener.links.pages.forms import option_fields
from shortener.my_links.selections.actions import ACTIONS

_ACTION_NAMES = {name: action.title for name, action in ACTIONS.items()} | {
    "hand-over": _("Hand over"),
    "delete": _("Delete"),
    "claim": _("Claim this link"),
}
# These fields are added to a form at run time, or written by hand in a template.
_OTHER_FIELDS = {
    **{name: field for each in ACTIONS.values() for name, field in each.form.base_fields.items()},
    **option_fields(),
    "action": forms.ChoiceField(label=_("Action"), choices=_ACTION_NAMES.items()),
    "do": forms.CharField(label="Decision"),
    "name": forms.CharField(label=_("Name")),
    "login": forms.CharField(label=_("Username")),
    "username": forms.CharField(label=_("Username")),
    "email": forms.CharField(label=_("E-mail address")),
    "remember": forms.BooleanField(label=_("Stay signed in")),
    "wants_notices": forms.BooleanField(
        label=_("Mail me when one of my links is warned or blocked, or its page has gone")
    ),
}
# The page itself fills these in, or they hold an id that means nothing to the person.
_TECHNICAL = frozenset(
    {"as_member", "next", "seen_at", "confirmed", "count", "which", "select_across", "index"}
    | {"link", "group", "entry", "revoke", "chosen", "shown", "reach"}
)


def in_words(path: str, sent: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """A label and a value for each field that the person filled in."""
    filled = [(name, text) for name, text in sent if text and not _is_technical(name)]
    # The list of zones always has one selected, which matters only beside a time.
    if not any(name in ("starts_at", "expires_at") for name, _text in filled):
        filled = [(name, text) for name, text in filled if name != "time_zone"]
    fields = _fields_of_page(path) | _OTHER_FIELDS
    return [_worded(name, text, fields.get(name)) for name, text in filled]


def _fields_of_page(path: str) -> dict[str, forms.Field]:
    """The fields of the forms that the module of the page's view defines or imports."""
    route = unquote(urlsplit(path).path).removeprefix(get_script_prefix().rstrip("/"))
    if route.startswith("/admin/"):
        # The choices in the admin's forms may name things that the sender must not see.
        return {}
    classes = inspect.getmembers(inspect.getmodule(resolve(route).func), inspect.isclass)
    found = [each for _name, each in classes if issubclass(each, forms.Form)]
    return {name: field for form in found for name, field in form.base_fields.items()}


def _is_technical(name: str) -> bool:
    # Django's admin starts its own names with "_", and ends those of its formsets with "_FORMS".
    return name in _TECHNICAL or "initial-" in name or name[:1] == "_" or name.endswith("_FORMS")


def _worded(name: str, text: str, field: forms.Field | None) -> tuple[str, str]:
    if field is None or not field.label:
        # The admin is in English, and Django derives its labels in the same way.
        return pretty_name(name), text
    if isinstance(field, forms.BooleanField):
        text = gettext("yes")
    elif isinstance(field, forms.ChoiceField):
        text = str(dict(field.widget.choices).get(text, text))
    elif getattr(field.widget, "input_type", "") == "datetime-local":
        text = text.replace("T", " ")
    return str(field.label), text
