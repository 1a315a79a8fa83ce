"""The pages on which a member uploads a sheet, sees what will happen, and gets it back."""

import secrets
from dataclasses import dataclass
from pathlib import PurePath

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from shortener import __version__
from shortener.core.refusals import Refusal
from shortener.forms.fields import show_refusal
from shortener.forms.store import EncryptedEntry
from shortener.identity.actors import Actor
from shortener.identity.members import signed_in
from shortener.links.drafts import require_creator
from shortener.screening import ratelimits
from shortener.transfer.downloads import attachment, large_job
from shortener.transfer.reading.records import excerpt
from shortener.transfer.sheets.forms import UploadForm
from shortener.transfer.sheets.planning import Plan
from shortener.transfer.sheets.requested_links import APPLIED, Defaults
from shortener.transfer.sheets.returning import as_csv
from shortener.transfer.sheets.sheet import RESULT, Sheet, parameter_in

KEPT_SECONDS = 3600
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Upload:
    name: str
    sheet: Sheet
    defaults: Defaults


@never_cache
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request)
    if form.is_valid():
        try:
            return redirect("uploaded-sheet", _keep(request, form))
        except Refusal as refusal:
            show_refusal(form, refusal)
    return render(request, "transfer/upload.html", {"form": form})


@never_cache
@login_required
def uploaded_sheet(request: HttpRequest, key: str) -> HttpResponse:
    """One page for before and after: it says how each row stands now."""
    with large_job():
        kept = _kept(request, key)
        plan = Plan(kept.sheet, kept.defaults, signed_in(request))
        if request.method == "POST":
            _create(request, plan)
            return redirect("uploaded-sheet", key)
        steps = plan.rehearse()
        context = {
            "key": key,
            "upload": kept,
            "new": [step for step in steps if step.draft],
            "existing": [step for step in steps if step.link],
            "refused": [step for step in steps if step.refusal],
            "unused": _unused_columns(kept.sheet),
            "has_sheets": len(kept.sheet.leftovers.tables) > 1,
        }
        return render(request, "transfer/uploaded_sheet.html", context)


@require_safe
@never_cache
@login_required
def returned_sheet(request: HttpRequest, key: str) -> HttpResponse:
    with large_job():
        kept = _kept(request, key)
        steps = Plan(kept.sheet, kept.defaults, signed_in(request)).rehearse()
        stem = "".join(each if each.isalnum() else "-" for each in PurePath(kept.name).stem)
        name = f"{stem.removesuffix('-links')}-links".lstrip("-")
        if not kept.sheet.is_workbook:
            return attachment(as_csv(kept.sheet, steps), f"{name}.csv", "text/csv; charset=utf-8")
        # Loaded only now, so that a worker carries openpyxl only once it has met a workbook.
        from shortener.transfer.sheets.returning_workbooks import as_workbook

        return attachment(as_workbook(kept.sheet, steps), f"{name}.xlsx", XLSX)


def _keep(request: HttpRequest, form: UploadForm) -> str:
    by, file = Actor.of(request), form.cleaned_data["file"]
    require_creator(by)
    ratelimits.spend(ratelimits.UPLOAD, by)
    key = secrets.token_urlsafe(24)
    with large_job():
        kept = Upload(excerpt(file.name) if file else "", form.sheet(), form.defaults())
        _entry(request, key).take(kept, KEPT_SECONDS)
    return key


def _entry(request: HttpRequest, key: str) -> EncryptedEntry:
    # The entry holds a pickle that names our classes, which another release may not have.
    return EncryptedEntry("sheet", __version__, signed_in(request).pk, key)


def _kept(request: HttpRequest, key: str) -> Upload:
    kept: Upload | None = _entry(request, key).read()
    if kept is None:
        message = _(
            "We keep a sheet for one hour, and do not have this one. Upload it again: rows that "
            "have their link get no second one."
        )
        raise Refusal("not-found", message, status=404)
    return kept


def _create(request: HttpRequest, plan: Plan) -> None:
    try:
        require_creator(Actor.of(request))
        count = plan.carry_out()
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        message = ngettext("%(count)d link was created.", "%(count)d links were created.", count)
        messages.success(request, message % {"count": count})


def _unused_columns(sheet: Sheet) -> list[str]:
    unused = [
        excerpt(name)
        for table in sheet.leftovers.tables
        for position, name in enumerate(table.names)
        if name not in ("", RESULT)
        and position not in map(table.positions.get, APPLIED)
        and not parameter_in(name)
    ]
    return list(dict.fromkeys(unused))
