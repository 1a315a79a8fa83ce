from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.forms.editing import EditsOnly
from shortener.forms.fields import LocalTime
from shortener.identity.actors import Actor
from shortener.links import waves
from shortener.links.models import Controls, WaveMode
from shortener.moderation import decisions
from shortener.moderation.admin.common import (
    admin_page,
    cleaned,
    for_moderators,
    go_back,
    links_phrase,
    tell,
)


class SwitchForm(EditsOnly, forms.Form):
    mode = forms.ChoiceField(label="New anonymous links", choices=WaveMode.choices)
    limit = forms.IntegerField(label="Surge limit", required=False, min_value=0, max_value=100_000)

    def __init__(self, controls: Controls, data: Any = None) -> None:
        super().__init__(data, initial=self.values_of(controls))
        self.fields["limit"].widget.attrs["placeholder"] = waves.surge_limit(controls) or "never"

    def values_of(self, stored: Controls) -> dict[str, Any]:
        return {"mode": stored.mode, "limit": stored.surge_limit}


class HoldForm(forms.Form):
    since = LocalTime(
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
    if why := waves.fixed_by_operator():
        raise Refusal("fixed-by-operator", f"Nothing was saved. {why}", status=409)
    with transaction.atomic():
        controls = Controls.objects.select_for_update().get_or_create(pk=1)[0]
        form = SwitchForm(controls, request.POST)
        sent = cleaned(form)
        try:
            form.refuse_conflicts(controls)
        except Refusal as refusal:
            context = {"switch_form": form, "controls": controls, "problem": refusal.message}
            return admin_page(request, "moderation/switch.html", "New anonymous links", **context)
        values = form.values_of(controls) | {name: sent[name] for name in form.changed_data}
        waves.switch(values["mode"], values["limit"], by=Actor.of(request))
    messages.success(request, f"Saved: new anonymous links {WaveMode(values['mode']).label}.")
    return go_back(request)


@for_moderators
def hold(request: HttpRequest) -> HttpResponse:
    entry = decisions.hold_since(cleaned(HoldForm(request.POST))["since"], by=Actor.of(request))
    tell(request, f"Held {links_phrase(entry.link_count if entry else 0)} for review.", entry)
    return go_back(request)
