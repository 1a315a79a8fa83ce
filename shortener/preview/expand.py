from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

import urlcore
from shortener.links.lookup import find_link, slug_at
from shortener.preview.link_pages import link_page


@csrf_exempt
def expand(request: HttpRequest) -> HttpResponse:
    text = (request.POST or request.GET).get("url", "")
    analysis = urlcore.analyze(text) if text else None
    if analysis and analysis.url and (slug := slug_at(analysis.url)):
        return link_page(request, find_link(slug))
    return render(request, "preview/expand.html", {"text": text, "analysis": analysis})
