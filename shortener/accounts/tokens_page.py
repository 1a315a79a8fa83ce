"""The page on which members make and revoke API tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from shortener.accounts.tokens import issue_token
from shortener.core.refusals import Refusal
from shortener.forms.fields import RawText, show_refusal
from shortener.forms.new_secrets import new_secret, redirect_with_secret
from shortener.identity.hashing import digest
from shortener.identity.members import signed_in, teams_of
from shortener.identity.models import Scope, User
from shortener.links.domains.fields import domain_field, offer_domains
from shortener.links.domains.known import known_domains
from shortener.web.addresses import absolute


class TokenForm(forms.Form):
    name = RawText(label=_("Name of the new token"), help_text=_("Say what will use it."))
    scope = forms.ChoiceField(
        label=_("It may"), choices=Scope.choices, initial=Scope.FULL, required=False
    )
    group = forms.ModelChoiceField(
        Group.objects.none(),
        label=_("Only links of the group"),
        empty_label=_("any"),
        required=False,
    )
    domain = domain_field(_("Only links on the domain"))
    last_day = forms.DateField(
        label=_("Last day on which it works (optional)"),
        required=False,
        widget=forms.DateInput({"type": "date"}),
    )

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data)
        offer_domains(self, sorted(known_domains().addresses), first=_("any"))
        teams = self.fields["group"].queryset = teams_of(user)  # type: ignore[attr-defined]
        # If the member has just left their last group, a token for it must not reach all links.
        if not (teams.exists() or self.data.get("group")):
            del self.fields["group"]

    def clean_scope(self) -> str:
        return self.cleaned_data["scope"] or Scope.FULL


@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if revoked := request.POST.get("revoke"):
        for token in user.api_tokens.all():
            if str(token.pk) == revoked:
                token.delete()
                messages.success(request, _("The token “%(name)s” is revoked.") % {"name": token})
        return redirect("tokens")
    form = TokenForm(user, request.POST or None)
    if form.is_valid():
        try:
            return redirect_with_secret(request, issue_token(user, **form.cleaned_data))
        except Refusal as refusal:
            show_refusal(form, refusal)
    new_token = new_secret(request)
    is_live = new_token and user.api_tokens.filter(digest=digest(new_token)).exists()
    has_domains = bool(known_domains().addresses)
    context = {
        "form": form,
        "new_token": new_token if is_live else None,
        "tokens": user.api_tokens.select_related("group"),
        "links_call": f"{absolute(reverse('api:links'))}{'?domain=*' if has_domains else ''}",
    }
    return render(request, "accounts/tokens.html", context)
