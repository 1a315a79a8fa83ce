from datetime import datetime

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.links import waves
from shortener.links.models import WaveMode
from shortener.moderation import decisions
from shortener.moderation.admin.common import cleaned, for_moderators, go_back, links_phrase, tell


class SwitchForm(forms.Form):
    mode = forms.ChoiceField(label="New anonymous links", choices=WaveMode.choices)
    limit = forms.IntegerField(label="Surge limit", required=False, min_value=0, max_value=100_000)


class HoldForm(forms.Form):
    since = forms.DateTimeField(
        label="Hold all anonymous links since",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )

    def clean_since(self) -> datetime:
        since: datetime = self.cleaned_data["since"]
        if not 2000 <= since.year <= timezone.now().year + 1 or since > timezone.now():
            raise forms.ValidationError("Enter a time between the year 2000 and now.")
        return since


@for_moderators
def switch(request: HttpRequest) -> HttpResponse:
    form = cleaned(SwitchForm(request.POST))
    waves.switch(form["mode"], form["limit"], by=Actor.of(request))
    messages.success(request, f"Saved: new anonymous links {WaveMode(form['mode']).label}.")
    return go_back(request)


@for_moderators
def hold(request: HttpRequest) -> HttpResponse:
    entry = decisions.hold_since(cleaned(HoldForm(request.POST))["since"], by=Actor.of(request))
    tell(request, f"Held {links_phrase(entry.link_count if entry else 0)} for review.", entry)
    return go_back(request)
