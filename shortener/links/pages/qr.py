"""QR codes. They hold the public short address, whichever host name they are asked through."""

import io

import segno
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

import urlcore
from shortener.links.lookup import find_link
from shortener.links.models import Link
from shortener.links.names import name_in_page_path

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
# The most bytes that fit with 15% error correction.
CAPACITY_AT_M = 2331


def image(text: str, kind: str) -> bytes:
    code = segno.make_qr(text, error="m" if len(text) <= CAPACITY_AT_M else "l")
    file = io.BytesIO()
    # About 1,000 pixels wide, enough for print.
    scale = max(6, 1000 // int(code.symbol_size()[0]))
    code.save(file, kind=kind, scale=scale, dark="black", light="white")
    return file.getvalue()


def is_local(link: Link) -> bool:
    """Whether the short link works only on this computer or network."""
    return urlcore.parse(link.short_url).is_private


@require_safe
def qr_code(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    link = find_link(name_in_page_path(request, slug))
    if link is None or link.deleted_at:
        raise Http404
    response = HttpResponse(image(link.short_url, kind), content_type=MEDIA_TYPES[kind])
    name = "".join(character if character.isalnum() else "-" for character in link.label)
    response["Content-Disposition"] = str(content_disposition_header(False, f"{name}.{kind}"))
    return response
