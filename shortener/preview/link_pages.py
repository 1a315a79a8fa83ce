"""The page for a short link: its preview, or why it does not work."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.links.owners.access import may_see_destination
from shortener.links.status import Status
from shortener.preview.verdict import link_verdict


def link_page(request: HttpRequest, link: Link | None, referrer: str = "") -> HttpResponse:
    """The button passes on `referrer`, a site's name. Nothing else depends on the visitor."""
    if link is None:
        return render(request, "preview/unknown.html", status=404)
    if not may_see_destination(Actor(), link):
        status = 403 if link.status == Status.PENDING else 410
        return render(request, "preview/closed.html", {"link": link}, status=status)
    verdict = link_verdict(link)
    # A moderator who approved the link has seen its dangers. They are still listed.
    is_cleared = link.approved_at and not link.is_flagged
    is_alarming = link.status == Status.WARNED or (verdict.level == "danger" and not is_cleared)
    context = {"link": link, "verdict": verdict, "is_alarming": is_alarming, "referrer": referrer}
    return render(request, "preview/link.html", context)
