"""What each action on a selection of links asks for."""

from datetime import datetime

from django import forms
from django.utils.translation import gettext_lazy as _

from shortener.core.refusals import invalid_field
from shortener.forms.fields import LITERAL_INPUT, RawText
from shortener.links.pages.expiry_fields import ZoneSelect, read_expiry


class TagForm(forms.Form):
    tag = RawText(label=_("Tag"), widget=forms.TextInput(LITERAL_INPUT))


class ExpiryForm(forms.Form):
    expires_at = RawText(label=_("Expires"), widget=forms.TextInput({"type": "datetime-local"}))
    time_zone = RawText(label=_("Time zone of the expiry"), widget=ZoneSelect)
    never = forms.BooleanField(label=_("Remove the expiry instead"), required=False)

    def expiry(self) -> datetime | None:
        given = self.cleaned_data
        moment = read_expiry(given["expires_at"], given["time_zone"])
        # A time that was merely forgotten must not open links that have expired.
        if bool(moment) == given["never"]:
            raise invalid_field("expires_at", str(_("Either enter a time or tick the box below.")))
        return moment


class ExportForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), choices=[("csv", "CSV"), ("jsonl", "JSON Lines")])


class QrForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Format"),
        choices=[("svg", _("SVG, sharp at any size")), ("png", _("PNG, about 1,000 pixels wide"))],
    )
    correction = forms.ChoiceField(
        label=_("Error correction"),
        help_text=_("A higher level survives more dirt and damage, but makes a finer pattern."),
        initial="M",
        choices=[("L", "L (7%)"), ("M", "M (15%)"), ("Q", "Q (25%)"), ("H", "H (30%)")],
    )

    def offer_only_svg(self, png_limit: int) -> None:
        kind = self.fields["kind"]
        kind.choices = kind.choices[:1]  # type: ignore[attr-defined]
        message = _("PNG is offered for up to %(max)d links at once.")
        kind.help_text = message % {"max": png_limit}
