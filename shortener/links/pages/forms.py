from typing import Any, cast

from django import forms
from django.contrib.auth.models import Group
from django.http import QueryDict
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from shortener.core.refusals import invalid_field
from shortener.forms.editing import FINGERPRINT, EditsOnly, fingerprint
from shortener.forms.fields import LITERAL_INPUT, RawText
from shortener.identity.actors import Actor
from shortener.identity.members import teams_of
from shortener.links.change import Changes
from shortener.links.domains.access import usable_domains
from shortener.links.domains.fields import domain_field, offer_domains
from shortener.links.drafts import MEMBERS_OPTIONS
from shortener.links.models import Link
from shortener.links.pages.expiry_fields import (
    ZoneSelect,
    expiry_zone,
    read_expiry,
    read_start,
    wall_clock,
)


class OptionsForm(forms.Form):
    """What can be set when a link is made, and changed later."""

    title = RawText(
        label=_("Title"), help_text=_("To find the link again. Visitors do not see it.")
    )
    tags = RawText(label=_("Tags"), help_text=_("Separate them with commas."))
    starts_at = RawText(
        label=_("Starts"),
        help_text=_("Until this time the link does not work, and does not show where it leads."),
        widget=forms.TextInput({"type": "datetime-local"}),
    )
    expires_at = RawText(
        label=_("Expires"),
        help_text=_("The link stops working at this time."),
        widget=forms.TextInput({"type": "datetime-local"}),
    )
    time_zone = RawText(label=_("Time zone of the expiry and the start"), widget=ZoneSelect)
    max_visits = forms.IntegerField(
        label=_("Visit limit"),
        required=False,
        help_text=_(
            "The link stops working after this many visits. This does not keep the address "
            "secret: the preview still shows it, and HEAD requests and automated visitors do "
            "not use up the limit."
        ),
        widget=forms.NumberInput({"min": 1}),
    )
    ended_message = RawText(
        label=_("Message after expiry"),
        help_text=_("Visitors read it once the link’s time or its visits have run out."),
    )
    # A plain text field, because browsers would take a password field for the member's own.
    password = RawText(
        label=_("Password for visitors"),
        help_text=_(
            "Without it, visitors see which site the link goes to, but not the address. Note it "
            "down: we cannot show it again."
        ),
        widget=forms.TextInput(LITERAL_INPUT),
    )
    preview_first = forms.BooleanField(label=_("Always show the preview first"), required=False)
    skip_trace = forms.BooleanField(
        label=_("Do not visit this address to check its redirects"),
        required=False,
        help_text=_(
            "Our visit can use up a one-time link, such as a password reset. The preview will "
            "say that you chose this."
        ),
    )

    def options(self) -> dict[str, Any]:
        """The options as `create_link` and `change_link` take them."""
        given = self.cleaned_data
        return {
            "title": given["title"],
            "tags": given["tags"].split(","),
            "starts_at": read_start(given.get("starts_at", ""), given["time_zone"]),
            "expires_at": read_expiry(given["expires_at"], given["time_zone"]),
            "ended_message": given.get("ended_message", ""),
            "password": given.get("password", ""),
            "max_visits": given["max_visits"],
            "preview_first": given["preview_first"],
            "may_trace": not given.get("skip_trace"),
        }


class ShortenForm(OptionsForm):
    url = RawText(
        label=_("Long address"),
        widget=forms.TextInput(
            LITERAL_INPUT | {"inputmode": "url", "placeholder": _("example.org/a/long/address")}
        ),
    )
    domain = domain_field()
    slug = RawText(
        label=_("Short name (optional)"),
        help_text=_("Letters, digits, - and _. Leave it empty for a random one."),
        widget=forms.TextInput(LITERAL_INPUT),
    )
    remove_tracking = forms.BooleanField(
        label=_("Remove tracking parameters, such as utm_source"), required=False
    )
    reserved = forms.BooleanField(
        label=_("Only reserve the link"),
        required=False,
        help_text=_("Leave the long address empty. You can print the link now and add it later."),
    )
    group = forms.ModelChoiceField(
        Group.objects.none(), label=_("Belongs to"), empty_label=_("me alone"), required=False
    )

    ALWAYS_SHOWN = ("url", "domain", "slug", "remove_tracking")

    def __init__(self, by: Actor, data: QueryDict | None, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        offer_domains(self, usable_domains(by).values_list("host", flat=True))
        # If the member has just left their last group, a link for it must not become their own.
        if by.user and ((teams := teams_of(by.user)).exists() or self.data.get("group")):
            self.fields["group"].queryset = teams  # type: ignore[attr-defined]
        else:
            del self.fields["group"]
        if by.user:
            self.fields["slug"].help_text = _(
                "Letters, digits, - and _, with / or . between them, as in it/vpn. Leave it empty "
                "for a random one."
            )
        else:
            self.fields["time_zone"].label = _("Time zone of the expiry")
            for name in ("skip_trace", *MEMBERS_OPTIONS):
                del self.fields[name]

    def shown_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.ALWAYS_SHOWN if name in self.fields]

    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.ALWAYS_SHOWN]

    def is_unfolded(self) -> bool:
        """Open the folded options if one of them has an error or a value that would be saved."""
        return any(
            field.errors or (field.value() and field.name != "time_zone")
            for field in self.folded_fields()
        )

    def options(self) -> dict[str, Any]:
        given = self.cleaned_data
        return super().options() | {
            "slug": given["slug"],
            "domain": given.get("domain", ""),
            "remove_tracking": given["remove_tracking"],
            "group": given.get("group"),
            "reserved": given.get("reserved", False),
        }


class EditForm(EditsOnly, OptionsForm):
    url = RawText(
        label=_("Destination"),
        help_text=_("A new destination is checked again, and the preview shows when it changed."),
        widget=forms.TextInput(LITERAL_INPUT | {"inputmode": "url"}),
    )

    unprotect = forms.BooleanField(label=_("Remove the password"), required=False)

    field_order = [
        *("url", "title", "tags", "starts_at", "expires_at", "time_zone", "max_visits"),
        *("ended_message", "password", "unprotect"),
    ]
    write_only = dict.fromkeys(
        ("password", "unprotect"), _("Someone else has set or removed the password.")
    )

    def __init__(self, link: Link, data: QueryDict | None) -> None:
        super().__init__(data, initial=self.values_of(link))
        if link.has_password and not link.needs_new_password:
            self.fields["password"].label = _("New password for visitors")
            self.fields["password"].help_text = _("Leave it empty to keep the present one.")
        else:
            del self.fields["unprotect"]

    def values_of(self, stored: Link) -> dict[str, Any]:
        zone = expiry_zone(stored)
        return {
            "url": stored.url,
            "title": stored.title,
            "tags": ", ".join(tag.name for tag in stored.tags.all()),
            "starts_at": wall_clock(stored.starts_at, zone),
            "expires_at": wall_clock(stored.expires_at, zone),
            "time_zone": zone,
            "max_visits": stored.max_visits,
            "ended_message": stored.ended_message,
            "preview_first": stored.preview_first,
            "skip_trace": not stored.may_trace,
            FINGERPRINT: fingerprint(stored.password_hash),
        }

    @cached_property
    def changed_data(self) -> list[str]:
        """A time and its zone count as one field."""
        changed = super().changed_data
        # A zone alone changes nothing. Our script preselects the browser's while there is no time.
        times = [
            name
            for name in ("starts_at", "expires_at")
            if name in changed or ("time_zone" in changed and self[name].data)
        ]
        others = [name for name in changed if name not in (*times, "time_zone")]
        return [*others, *times, "time_zone"] if times else others

    def changes(self) -> Changes:
        """Only the edited fields: saving the rest would drop an expiry's seconds or split tags."""
        if {"password", "unprotect"} <= set(self.changed_data):
            message = _("Enter a new password or remove the present one, not both.")
            raise invalid_field("password", str(message))
        stands_for = {"skip_trace": "may_trace", "unprotect": "password"}
        edited = {stands_for.get(name, name) for name in self.changed_data} - {"time_zone"}
        given = self.options() | {"url": self.cleaned_data["url"]}
        return cast(Changes, {name: given[name] for name in edited})
