"""The page at the secret address with which an anonymous creator deletes or claims a link."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.access.handover import claim
from shortener.links.access.manage_links import managed_links
from shortener.links.change import delete_link
from shortener.links.needs_attention import with_trouble
from shortener.my_links.link_page import overview


def manage(request: HttpRequest, secret: str) -> HttpResponse:
    link = with_trouble(managed_links(secret)).first()
    if link is None:
        message = _(
            "This manage link does not work. Check that you copied all of it. "
            "If the link was claimed, it is now under “My links”."
        )
        raise Refusal("not-found", message, status=404)
    action = request.POST.get("action")
    if action == "delete":
        delete_link(link, by=Actor(manage_secret=secret))
        return redirect("manage", secret)
    if action == "claim":
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        claim(link, by=Actor.of(request, manage_secret=secret))
        messages.success(request, _("The link is now yours. Its manage link no longer works."))
        return redirect("my-link", link.pk)
    return render(request, "my_links/manage.html", overview(link))
