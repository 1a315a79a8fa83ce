"""The form field with which a person chooses a short domain."""

from collections.abc import Iterable

from django import forms
from django.utils.translation import gettext_lazy as _

from shortener.forms.fields import RawText
from shortener.links.domains.known import host_of, readable_host
from shortener.links.domains.models import MAIN


def offer_domains(form: forms.BaseForm, hosts: Iterable[str], *, first: object = None) -> None:
    """Fill the form's `domain` field, or remove it if the main domain is the only choice.

    `first` names an empty choice that stands before the main domain.
    """
    choices = [(host, readable_host(host)) for host in hosts]
    sent = form.data.get("domain")
    # A domain that was withdrawn while the form was open must be refused, and not ignored.
    if not choices and not sent:
        del form.fields["domain"]
        return
    main = host_of(MAIN)
    before = [("", first), (main, readable_host(main))] if first else [("", readable_host(main))]
    form.fields["domain"].widget.choices = before + choices


def domain_field(label: object = None) -> RawText:
    return RawText(label=label or _("Short domain"), widget=forms.Select)
