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
from shortener.links.models import Link
from shortener.links.options import OPTIONS, Option
from shortener.links.pages.expiry_fields import (
    ZoneSelect,
    expiry_zone,
    read_expiry,
    read_start,
    wall_clock,
)


def option_fields() -> dict[str, forms.Field]:
    fields = {}
    for option in OPTIONS:
        fields[option.opposite or option.name] = _field_for(option)
        if option.name == "expires_at":
            label = _("Time zone of the expiry and the start")
            fields["time_zone"] = RawText(label=label, widget=ZoneSelect)
    return fields


def _field_for(option: Option) -> forms.Field:
    words: dict[str, Any] = {"label": option.label, "help_text": option.help_text}
    match option.kind:
        case "flag":
            return forms.BooleanField(required=False, **words)
        case "count":
            return forms.IntegerField(required=False, widget=forms.NumberInput({"min": 1}), **words)
        case "time":
            return RawText(widget=forms.TextInput({"type": "datetime-local"}), **words)
        case "password":
            # A plain text field, because browsers would take a password field for the member's own.
            return RawText(widget=forms.TextInput(LITERAL_INPUT), **words)
    return RawText(**words)


class OptionsForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = option_fields() | self.fields

    def options(self) -> dict[str, Any]:
        """The options as `create_link` and `change_link` take them."""
        given = self.cleaned_data
        return {
            **{each.name: given[each.name] for each in OPTIONS if each.name in given},
            **{each.name: not given.get(each.opposite) for each in OPTIONS if each.opposite},
            "tags": given["tags"].split(","),
            "starts_at": read_start(given.get("starts_at", ""), given["time_zone"]),
            "expires_at": read_expiry(given["expires_at"], given["time_zone"]),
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
            for option in OPTIONS:
                if option.members_only:
                    del self.fields[option.opposite or option.name]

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
        }


class EditForm(EditsOnly, OptionsForm):
    url = RawText(
        label=_("Destination"),
        help_text=_("A new destination is checked again, and the preview shows when it changed."),
        widget=forms.TextInput(LITERAL_INPUT | {"inputmode": "url"}),
    )

    unprotect = forms.BooleanField(label=_("Remove the password"), required=False)

    write_only = dict.fromkeys(
        ("password", "unprotect"), _("Someone else has set or removed the password.")
    )

    def __init__(self, link: Link, data: QueryDict | None) -> None:
        super().__init__(data, initial=self.values_of(link))
        del self.fields["reserved"]
        names = list(self.fields)
        self.order_fields(["url", *names[: names.index("password") + 1], "unprotect"])
        if link.has_password and not link.needs_new_password:
            self.fields["password"].label = _("New password for visitors")
            self.fields["password"].help_text = _("Leave it empty to keep the present one.")
        else:
            del self.fields["unprotect"]

    def values_of(self, stored: Link) -> dict[str, Any]:
        zone = expiry_zone(stored)
        return {
            **{
                each.name: getattr(stored, each.name) for each in OPTIONS if each.kind != "password"
            },
            **{each.opposite: not getattr(stored, each.name) for each in OPTIONS if each.opposite},
            "url": stored.url,
            "tags": ", ".join(tag.name for tag in stored.tags.all()),
            "starts_at": wall_clock(stored.starts_at, zone),
            "expires_at": wall_clock(stored.expires_at, zone),
            "time_zone": zone,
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
        stands_for = {each.opposite: each.name for each in OPTIONS} | {"unprotect": "password"}
        edited = {stands_for.get(name, name) for name in self.changed_data} - {"time_zone"}
        given = self.options() | {"url": self.cleaned_data["url"]}
        return cast(Changes, {name: given[name] for name in edited})
