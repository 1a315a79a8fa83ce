"""The page for a short link: its preview, or why it does not work."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

import urlcore
from shortener.fetcher import Hop
from shortener.identity.actors import Actor
from shortener.links.destinations import link_findings
from shortener.links.models import Link, Trace
from shortener.links.owners.access import may_see_destination
from shortener.links.status import Status
from shortener.preview.chains import chain_of
from shortener.preview.expansion import onward


def link_page(request: HttpRequest, link: Link | None) -> HttpResponse:
    if link is None:
        return render(request, "preview/unknown.html", status=404)
    if not may_see_destination(Actor(), link):
        status = 403 if link.status == Status.PENDING else 410
        return render(request, "preview/closed.html", {"link": link}, status=status)
    url = urlcore.parse(link.url)
    trace = Trace.objects.filter(link=link).first()
    chain = None
    if trace:
        chain = chain_of(
            (Hop(**hop) for hop in trace.hops), trace.outcome, trace.reason, trace.title
        )
    context = {
        "link": link,
        "url": url,
        "onward": onward(url, chain),
        "findings": [*(chain.later_dangers if chain else []), *link_findings(link)],
        "trace": trace,
        "chain": chain,
    }
    return render(request, "preview/link.html", context)
