from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from shortener.core.refusals import Refusal
from shortener.forms.fields import show_refusal
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.models import links_by_id
from shortener.moderation import decisions, undo
from shortener.moderation.admin.common import admin_page, for_moderators, links_phrase, tell
from shortener.moderation.kinds import statuses, what_visitors_meet


class SuspendForm(forms.Form):
    account = forms.ModelChoiceField(
        User.objects.all(),
        label="User name",
        to_field_name="username",
        widget=forms.TextInput,
        error_messages={"invalid_choice": "There is no account with this name."},
    )
    reason = forms.CharField(max_length=audit.MAX_REASON_LENGTH, required=False)
    block_links = forms.BooleanField(label="Block its links too", required=False)


@for_moderators
def suspensions(request: HttpRequest) -> HttpResponse:
    form = SuspendForm(request.POST or None, initial={"account": request.GET.get("account")})
    if form.is_valid():
        user = form.cleaned_data.pop("account")
        try:
            entry = decisions.suspend(user, by=Actor.of(request), **form.cleaned_data)
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            # `user` was read before this decision.
            done = f"Suspended {user} and blocked"
            if user.suspended_at:
                done = f"{user} was suspended already. Blocked"
            text = f"{done} {links_phrase(entry.link_count)}."
            tell(request, text, entry, request.path)
            return redirect("admin:suspensions")
    suspended = User.objects.exclude(suspended_at=None).order_by("-suspended_at")
    return admin_page(
        request, "moderation/suspensions.html", "Suspensions", form=form, suspended=suspended
    )


@for_moderators
def reinstate(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    links = links_by_id(undo.blocked_by_suspension(user))
    freed = undo.reinstate(user, by=Actor.of(request))
    if not (user.suspended_at or freed):
        messages.warning(request, f"Nothing changed: {user} is not suspended.")
        return redirect("admin:suspensions")
    text = f"Reinstated {user} and unblocked {links_phrase(freed)}."
    messages.success(request, f"{text} {what_visitors_meet(statuses(links))}".strip())
    return redirect("admin:suspensions")
