from django import forms
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shortener.forms.fields import LITERAL_INPUT, RawText
from shortener.identity.models import User
from shortener.links.access.handover import one_recipient


class RecipientForm(forms.Form):
    """Who gets the links in a handover."""

    owner = RawText(label=_("Username of the new owner"), widget=forms.TextInput(LITERAL_INPUT))
    group = forms.ModelChoiceField(
        Group.objects.none(), label=_("Or one of your groups"), required=False
    )

    def __init__(self, teams: QuerySet[Group], data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["group"].queryset = teams  # type: ignore[attr-defined]
        if not teams.exists():
            del self.fields["group"]

    def recipient(self) -> User | Group:
        return one_recipient(self.cleaned_data["owner"].strip(), self.cleaned_data.get("group"))
