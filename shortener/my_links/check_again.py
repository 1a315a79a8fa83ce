"""The button "Check again" on a link's page."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.members import signed_in
from shortener.links.access.ownership import links_of
from shortener.tracing.health import check_again


@login_required
def check_link(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(links_of(signed_in(request)), pk=pk)
    if request.method == "POST":
        try:
            check_again(link, by=Actor.of(request))
        except Refusal as refusal:
            messages.warning(request, refusal.message)
    # That page says whether a check is under way.
    return redirect("my-link", pk)
