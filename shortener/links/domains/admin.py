"""Short domains in the admin."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from shortener.core.refusals import Refusal
from shortener.forms.editing import ModelEditsOnly
from shortener.forms.fields import LITERAL_INPUT, RawText, show_refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.domains import changes
from shortener.links.domains.models import Creators, Domain

ADDRESS_INPUT = LITERAL_INPUT | {"class": "vURLField", "inputmode": "url"}


class DomainForm(ModelEditsOnly, forms.ModelForm):  # type: ignore[type-arg]
    home_url = RawText(
        label="Home address",
        help_text="Where the domain alone leads, without a slug. If empty, to the main domain.",
        widget=forms.TextInput(ADDRESS_INPUT),
    )

    def clean(self) -> None:
        given = self.cleaned_data
        is_for_groups = given.get("creators") == Creators.GROUPS
        if given.get("groups") and not is_for_groups:
            self.add_error("groups", f"Groups count only with “{Creators.GROUPS.label}”.")
        if is_for_groups and not given.get("groups"):
            self.add_error("groups", "Choose at least one group.")
        try:
            if "address" in given:
                given["address"] = changes.clean_address(given["address"])
            address = given.get("address", self.instance.address)
            given["home_url"] = changes.clean_home(given["home_url"], address)
        except Refusal as refusal:
            show_refusal(self, refusal)


class NewDomainForm(DomainForm):
    """Stores the domain while it validates, since only storing can tell that it breaks no link."""

    actor: Actor

    address = RawText(
        help_text="Such as https://go.example.org. Its DNS and the proxy must lead to Plainlink.",
        widget=forms.TextInput(ADDRESS_INPUT),
    )
    move_imported = forms.BooleanField(
        label="Move imported links",
        required=False,
        help_text="Needed if an import put links of this host on the main domain.",
    )

    def _post_clean(self) -> None:
        super()._post_clean()
        if not self.errors:
            move = self.cleaned_data["move_imported"]
            try:
                changes.add_domain(self.instance, by=self.actor, move_imported=move)
            except Refusal as refusal:
                show_refusal(self, refusal)


@admin.register(Domain)
class DomainAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["host", "home_url", "creators"]
    search_fields = ["host"]
    radio_fields = {"creators": admin.VERTICAL}
    # Each removal is checked by itself.
    actions = None

    def get_fields(self, request: HttpRequest, obj: Domain | None = None) -> Any:
        return ["address", "home_url", "creators", "groups", *([] if obj else ["move_imported"])]

    def get_readonly_fields(self, request: HttpRequest, obj: Domain | None = None) -> list[str]:
        return ["address"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Domain | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        base = DomainForm if obj else NewDomainForm
        form = type(base.__name__, (base,), {"actor": Actor.of(request)})
        widgets = {"groups": forms.CheckboxSelectMultiple}
        return super().get_form(request, obj, change, form=form, widgets=widgets, **kwargs)

    def save_model(self, request: HttpRequest, obj: Domain, form: Any, change: bool) -> None:
        obj.save()
        if change and form.changed_data:
            changed = ", ".join(str(form[name].label).lower() for name in form.changed_data)
            audit.record(Actor.of(request), "change-domain", subject=obj.host, reason=changed)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        reasons = [refusal.message for each in objs if (refusal := changes.why_it_must_stay(each))]
        return [str(each) for each in objs], {"domains": len(objs)}, set(), reasons

    def delete_model(self, request: HttpRequest, obj: Domain) -> None:
        changes.remove_domain(obj, by=Actor.of(request))
