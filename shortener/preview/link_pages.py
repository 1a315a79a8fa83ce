"""The page for a short link: its preview while it is open, else why it is not."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shortener.links.destinations import link_findings
from shortener.links.models import Link
from shortener.links.status import Status


def link_page(request: HttpRequest, link: Link | None) -> HttpResponse:
    if link is None:
        return render(request, "preview/unknown.html", status=404)
    if not link.is_open:
        status = 403 if link.status == Status.PENDING else 410
        return render(request, "preview/closed.html", {"link": link}, status=status)
    context = {"link": link, "url": link.destination, "findings": link_findings(link)}
    return render(request, "preview/link.html", context)
