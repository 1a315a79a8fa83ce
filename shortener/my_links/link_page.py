"""One of a member's links: its state, counts, QR code and history, and the forms that change it."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from shortener.clicks.statistics import click_statistics
from shortener.core.refusals import Refusal
from shortener.forms.editing import fingerprint, is_outdated
from shortener.forms.fields import show_refusal
from shortener.identity.actors import Actor
from shortener.identity.members import signed_in
from shortener.links.access.ownership import links_of
from shortener.links.change import Changes, change_link
from shortener.links.history import destination_before, history_of
from shortener.links.models import Link
from shortener.links.needs_attention import with_trouble
from shortener.links.pages import qr
from shortener.links.pages.forms import EditForm
from shortener.links.pages.history_lines import lines_of
from shortener.links.restoring import outdated_destination
from shortener.preview.assessment import assess_link
from shortener.preview.pictures import has_picture


@login_required
def my_link(request: HttpRequest, pk: int) -> HttpResponse:
    link = _own_link(request, pk)
    form = EditForm(link, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            # Change a copy, so that the page still shows the saved values after a refusal.
            change_link(
                copy(link), by=Actor.of(request), check=form.refuse_conflicts, **form.changes()
            )
        except Refusal as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, _("Your changes are saved."))
            return redirect("my-link", pk)
    return _show(request, link, form)


@login_required
@require_POST
def restore_link(request: HttpRequest, pk: int) -> HttpResponse:
    link = _own_link(request, pk)
    try:
        if url := request.POST.get("url"):
            _replace_destination(request, copy(link), Changes(deleted=False, url=url))
        else:
            change_link(copy(link), by=Actor.of(request), deleted=False)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return _show(request, link, EditForm(link, None))
    messages.success(request, _("The link is restored."))
    return redirect("my-link", pk)


@login_required
@require_POST
def go_back(request: HttpRequest, pk: int) -> HttpResponse:
    """An earlier destination is checked like a new one."""
    link = _own_link(request, pk)
    try:
        url = destination_before(link, request.POST.get("entry", ""))
        _replace_destination(request, link, Changes(url=url))
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, _("The link has its earlier destination again."))
    return redirect("my-link", pk)


def _replace_destination(request: HttpRequest, link: Link, changes: Changes) -> None:
    def refuse_conflict(stored: Link) -> None:
        if stored.url != changes["url"] and is_outdated(request.POST, fingerprint(stored.url)):
            message = _(
                "Nothing was saved, because someone else changed the destination after you opened "
                "this page. It now shows their change."
            )
            raise Refusal("conflict", message, status=409)

    change_link(link, by=Actor.of(request), check=refuse_conflict, **changes)


def _own_link(request: HttpRequest, pk: int) -> Link:
    return get_object_or_404(with_trouble(links_of(signed_in(request))), pk=pk)


def _show(request: HttpRequest, link: Link, form: EditForm) -> HttpResponse:
    history = history_of(link, request.GET.get("cursor", ""))
    context = {
        "form": form,
        "fingerprint": fingerprint(link.url),
        "has_picture": has_picture(link),
        "entries": [(entry, lines_of(entry, link)) for entry in history.entries],
        "older": history.next_cursor,
        "outdated": link.restorable and outdated_destination(link),
        "new_url": request.POST.get("url", ""),
    }
    return render(request, "my_links/link.html", overview(link) | context)


def overview(link: Link) -> dict[str, object]:
    return {
        "link": link,
        "findings": assess_link(link).findings,
        "statistics": click_statistics(link),
        "is_local": qr.is_local(link),
    }
