"""What a form has sent, in the words that the person saw on its page."""

from collections.abc import Iterable

from django import forms
from django.forms.utils import pretty_name
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shortener.accounts.account_pages import DeletionForm
from shortener.accounts.tokens_page import TokenForm
from shortener.links.pages.forms import EditForm, ShortenForm, option_fields
from shortener.links.pages.recipient_form import RecipientForm
from shortener.my_links.selections.actions import ACTIONS
from shortener.transfer.sheets.forms import UploadForm

_ACTION_NAMES = {name: action.title for name, action in ACTIONS.items()} | {
    "hand-over": _("Hand over"),
    "delete": _("Delete"),
    "claim": _("Claim this link"),
}
_FORMS: list[type[forms.Form]] = [
    *(action.form for action in ACTIONS.values()),
    *(DeletionForm, RecipientForm, TokenForm, UploadForm, EditForm, ShortenForm),
]
# Where two forms use one name, the later entry gives the label.
_FIELDS = {name: field for form in _FORMS for name, field in form.base_fields.items()} | {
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


def in_words(sent: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """A label and a value for each field that the person filled in."""
    filled = [(name, text) for name, text in sent if text and not _is_technical(name)]
    # The list of zones always has one selected, which matters only beside a time.
    if not any(name in ("starts_at", "expires_at") for name, _text in filled):
        filled = [(name, text) for name, text in filled if name != "time_zone"]
    return [_worded(name, text) for name, text in filled]


def _is_technical(name: str) -> bool:
    # Django's admin starts its own names with "_", and ends those of its formsets with "_FORMS".
    return name in _TECHNICAL or "initial-" in name or name[:1] == "_" or name.endswith("_FORMS")


def _worded(name: str, text: str) -> tuple[str, str]:
    if (field := _FIELDS.get(name)) is None:
        # The admin is in English, and Django derives its labels in the same way.
        return pretty_name(name), text
    if isinstance(field, forms.BooleanField):
        text = gettext("yes")
    elif isinstance(field, forms.ChoiceField):
        text = str(dict(field.widget.choices).get(text, text))
    elif getattr(field.widget, "input_type", "") == "datetime-local":
        text = text.replace("T", " ")
    return str(field.label), text
