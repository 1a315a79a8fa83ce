"""The pages from which members download their own links, and their clicks."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.contrib.auth.decorators import login_required
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from shortener.accounts.monitoring.clicks_page import ClicksForm
from shortener.core.refusals import Refusal
from shortener.identity.members import signed_in
from shortener.links.owners.access import links_of
from shortener.transfer.click_sheet import click_sheet
from shortener.transfer.exporting import CONTENT_TYPES, export_links


@require_GET
@never_cache
@login_required
def export(request: HttpRequest) -> StreamingHttpResponse:
    format = request.GET.get("format", "csv")
    if format not in CONTENT_TYPES:
        raise Refusal("invalid-format", _("The format must be csv or jsonl."), status=400)
    pieces = export_links(links_of(signed_in(request)), format, with_notes=False)
    return _download(request, pieces, f"links-{timezone.localdate()}", format)


@require_GET
@never_cache
@login_required
def clicks_csv(request: HttpRequest) -> HttpResponseBase:
    form = ClicksForm(signed_in(request), request.GET)
    links = form.links()
    if not form.is_valid():
        # That page shows the form with its errors.
        return redirect(reverse("clicks", query=request.GET))
    name = f"clicks-{form.span.first}-to-{form.span.last}"
    return _download(request, click_sheet(links, form.span), name, "csv")


def _download(
    request: HttpRequest, pieces: Iterator[str], name: str, format: str
) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        # Under ASGI, Django would collect a plain iterator whole before sending any of it.
        _asynchronously(pieces) if isinstance(request, ASGIRequest) else pieces,
        content_type=CONTENT_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="{name}.{format}"'},
    )


async def _asynchronously(pieces: Iterator[str]) -> AsyncIterator[str]:
    def next_piece() -> str | None:
        try:
            return next(pieces, None)
        finally:
            # A slow download must not keep one of the pool's few connections.
            if not connection.in_atomic_block:
                connection.close()

    while (piece := await sync_to_async(next_piece)()) is not None:
        yield piece
