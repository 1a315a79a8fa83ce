"""The form that shortens an address, and the page that shows the result."""

from django.conf import settings
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

import urlcore
from shortener.accounts.actors import Actor
from shortener.links.create import create_link
from shortener.links.destinations import link_findings, policy
from shortener.links.forms import ShortenForm, show_refusal
from shortener.links.models import Link
from shortener.links.refusals import Refusal

EXAMPLES = [
    (_("An international name"), "www.müller.example/Grüße aus Wien.pdf"),
    (_("A look-alike with a Cyrillic letter"), "https://exаmple.com/login"),
    (_("A disguised host"), "https://www.bank.example@example.net/"),
]
RESULT_SALT = "created-link"


def home(request: HttpRequest) -> HttpResponse:
    if settings.PLAINLINK_HOME_URL:
        return HttpResponse(status=302, headers={"Location": settings.PLAINLINK_HOME_URL})
    return shorten(request)


def shorten(request: HttpRequest) -> HttpResponse:
    status = 200
    if request.method == "POST":
        form = ShortenForm(request.POST)
        try:
            if form.is_valid():
                link = create_link(
                    form.cleaned_data.pop("url"), by=Actor.of(request), **form.cleaned_data
                )
                # Redirecting makes a reload harmless.
                return redirect("created", signing.dumps(link.pk, salt=RESULT_SALT))
        except Refusal as refusal:
            show_refusal(form, refusal)
            status = 200 if refusal.field else refusal.status
    else:
        form = ShortenForm(initial={"url": request.GET.get("url", "")})
    context = {"form": form, "examples": EXAMPLES, "public_url": settings.PLAINLINK_URL}
    return render(request, "links/shorten.html", context, status=status)


def created(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = get_object_or_404(Link, pk=signing.loads(token, salt=RESULT_SALT))
    except signing.BadSignature:
        raise Http404 from None
    if link.edited_at or link.status not in ("active", "warned", "pending"):
        return redirect(link.preview_url)
    analysis = urlcore.analyze(link.typed or link.url, policy=policy())
    removed = analysis.url and analysis.url.href != link.url
    context = {
        "link": link,
        "steps": analysis.steps,
        "removed": urlcore.tracking_parameters(analysis.url) if analysis.url and removed else [],
        "findings": link_findings(link),
    }
    return render(request, "links/created.html", context)
