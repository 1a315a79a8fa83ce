"""One of a member's links: its state, counts and QR code, and the form that changes it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from shortener.clicks.statistics import click_statistics
from shortener.core.forms import show_refusal
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.members import signed_in
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.links.owners.access import links_of
from shortener.links.owners.needs_attention import with_trouble
from shortener.links.pages import qr
from shortener.links.pages.forms import EditForm
from shortener.preview.verdict import link_verdict


@login_required
def my_link(request: HttpRequest, pk: int) -> HttpResponse:
    mine = with_trouble(links_of(signed_in(request)))
    link = get_object_or_404(mine, pk=pk)
    form = EditForm(link, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            # Change a fresh copy of the link, so that the page still shows the saved values if the
            # change is refused.
            fresh, by = mine.get(pk=pk), Actor.of(request)
            change_link(fresh, by=by, check=form.refuse_conflicts, **form.changes())
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, _("Your changes are saved."))
            return redirect("my-link", pk)
    return render(request, "accounts/my_link.html", overview(link) | {"form": form})


def overview(link: Link) -> dict[str, object]:
    return {
        "link": link,
        "findings": link_verdict(link).findings,
        "statistics": click_statistics(link),
        "is_local": qr.is_local(link),
    }
