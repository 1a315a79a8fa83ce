"""The public side of moderation. These forms need no account and set no cookie."""

from datetime import UTC, timedelta

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shortener.core.refusals import Refusal
from shortener.forms.fields import RawText, show_refusal
from shortener.forms.repeats import CookielessForm, cookieless
from shortener.identity.actors import Actor
from shortener.links.naming.lookup import find_link
from shortener.links.naming.names import name_in_page_path
from shortener.links.status import Status
from shortener.moderation import reports
from shortener.moderation.models import ReportReason


class ReportForm(CookielessForm):
    reason = forms.ChoiceField(
        label=_("What is wrong with it?"),
        choices=ReportReason.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose what is wrong with the link.")},
    )
    details = RawText(
        label=_("Details (optional)"),
        help_text=_("Where you came across it, and what happened. Only moderators read this."),
        widget=forms.Textarea({"rows": 4}),
    )


class AppealForm(CookielessForm):
    details = RawText(
        label=_("Why is the block a mistake?"),
        help_text=_(
            "Only moderators read this. The link’s owner is told the answer. If that is not you, "
            "add a way to reach you."
        ),
        widget=forms.Textarea({"rows": 6}),
    )


@cookieless
def report(request: HttpRequest, slug: str) -> HttpResponse:
    if (link := find_link(name_in_page_path(request, slug))) is None:
        return render(request, "preview/unknown.html", status=404)
    form = ReportForm(request)
    status = 200
    try:
        if form.is_valid():
            reason, details = form.cleaned_data["reason"], form.cleaned_data["details"]
            reports.report({link.pk}, reason, details, by=Actor.visitor(request))
            return redirect("reported")
    except Refusal as refusal:
        status = _show(form, refusal)
    return render(request, "moderation/report.html", {"link": link, "form": form}, status=status)


@cookieless
def appeal(request: HttpRequest, slug: str) -> HttpResponse:
    if (link := find_link(name_in_page_path(request, slug))) is None:
        return render(request, "preview/unknown.html", status=404)
    if link.status != Status.BLOCKED:
        return redirect(link.preview_url)
    form = AppealForm(request)
    status = 200
    try:
        if form.is_valid():
            reports.appeal(link, form.cleaned_data["details"], by=Actor.visitor(request))
            return redirect("appealed")
    except Refusal as refusal:
        status = _show(form, refusal)
    return render(request, "moderation/appeal.html", {"link": link, "form": form}, status=status)


def security_txt(request: HttpRequest) -> HttpResponse:
    """RFC 9116."""
    if not settings.PLAINLINK_CONTACT:
        raise Http404
    expires = timezone.now().astimezone(UTC) + timedelta(days=180)
    lines = [
        f"Contact: {settings.PLAINLINK_CONTACT}",
        f"Expires: {expires:%Y-%m-%d}T00:00:00Z",
        f"# Report abusive short links with POST {settings.PLAINLINK_URL}/api/v1/reports",
    ]
    return HttpResponse("\n".join([*lines, ""]), content_type="text/plain; charset=utf-8")


def _show(form: forms.Form, refusal: Refusal) -> int:
    show_refusal(form, refusal)
    return 200 if refusal.field else refusal.status
