"""The admin's forms. Adding and editing go through the same functions as everywhere else."""

from django import forms

from shortener.core.refusals import Refusal
from shortener.forms.editing import EditsOnly
from shortener.forms.fields import LocalTime, RawText, show_refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.change import change_link
from shortener.links.create import create_link
from shortener.links.models import Link


class LinkForm(EditsOnly, forms.ModelForm):  # type: ignore[type-arg]
    """Stores the link while it validates, since only storing can tell that a slug is free."""

    actor: Actor
    stored: Link

    url = RawText(label="Destination", widget=forms.TextInput({"class": "vURLField"}))
    title = RawText(widget=forms.TextInput({"class": "vURLField"}))

    def clean(self) -> None:
        if self.errors:
            return
        values = dict(self.cleaned_data)
        try:
            if self.instance.pk:
                changes = {name: values[name] for name in self.changed_data}
                self.stored = change_link(
                    Link.objects.get(pk=self.instance.pk),
                    by=self.actor,
                    check=self.refuse_conflicts,
                    **changes,
                )
            else:
                url, domain = values.pop("url"), values.pop("short_domain")
                self.stored = create_link(url, by=self.actor, domain=domain, **values)
        except Refusal as refusal:
            show_refusal(self, refusal)

    def _post_clean(self) -> None:
        """The link functions have validated the model."""

    def save(self, commit: bool = True) -> Link:
        self.save_m2m = lambda: None  # type: ignore[method-assign]
        return self.stored


class NewLinkForm(LinkForm):
    # A model form cannot have a field named like one of the model's that is not editable.
    short_domain = RawText(help_text="Its host. Leave it empty for the main domain.")
    slug = RawText(help_text="Leave it empty for a random one.")


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=audit.MAX_REASON_LENGTH, required=False)


class SeenForm(forms.Form):
    seen_at = LocalTime(required=False)
