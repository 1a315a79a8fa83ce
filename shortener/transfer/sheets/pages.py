"""The pages on which a member uploads a sheet, sees what will happen, and gets it back."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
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
from shortener.transfer.column_form import ColumnForm
from shortener.transfer.downloads import attachment, large_job
from shortener.transfer.reading.columns import IGNORE
from shortener.transfer.reading.records import Column, UnreadableFile, excerpt
from shortener.transfer.sheets.forms import UploadForm
from shortener.transfer.sheets.planning import Plan
from shortener.transfer.sheets.requested_links import APPLIED, Defaults
from shortener.transfer.sheets.returning import as_csv
from shortener.transfer.sheets.sheet import RESULT, Sheet, parameter_in, read_sheet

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
            return redirect("uploaded-sheet", _keep(request, lambda: _read(form)))
        except Refusal as refusal:
            show_refusal(form, refusal)
    return render(request, "transfer/upload.html", {"form": form})


@never_cache
@login_required
def uploaded_sheet(request: HttpRequest, key: str) -> HttpResponse:
    """One page for before and after: it says how each row stands now."""
    with large_job():
        kept = _kept(request, key)
        sent = request.POST if request.method == "POST" else None
        columns = ColumnForm(_columns(kept.sheet), APPLIED, sent)
        # Whichever button was pressed, the member first sees what a new choice does to the rows.
        if columns.is_valid() and columns.has_changed():
            try:
                return redirect("uploaded-sheet", _keep(request, lambda: _reread(kept, columns)))
            except Refusal as refusal:
                columns.add_error(None, refusal.message)
        plan = Plan(kept.sheet, kept.defaults, signed_in(request))
        if columns.is_valid():
            if "check" not in request.POST:
                _carry_out(request, plan)
            return redirect("uploaded-sheet", key)
        steps = plan.rehearse()
        context = {
            "key": key,
            "upload": kept,
            "new": [step for step in steps if step.draft],
            "existing": [step for step in steps if step.link],
            "refused": [step for step in steps if step.refusal],
            "outdated": [step for step in steps if step.changes],
            "columns": columns,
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
        if kept.sheet.problem:
            return redirect("uploaded-sheet", key)
        steps = Plan(kept.sheet, kept.defaults, signed_in(request)).rehearse()
        stem = "".join(each if each.isalnum() else "-" for each in PurePath(kept.name).stem)
        name = f"{stem.removesuffix('-links')}-links".lstrip("-")
        if not kept.sheet.is_workbook:
            return attachment(as_csv(kept.sheet, steps), f"{name}.csv", "text/csv; charset=utf-8")
        # Loaded only now, so that a worker carries openpyxl only once it has met a workbook.
        from shortener.transfer.sheets.returning_workbooks import as_workbook

        return attachment(as_workbook(kept.sheet, steps), f"{name}.xlsx", XLSX)


def _read(form: UploadForm) -> Upload:
    file = form.cleaned_data["file"]
    with large_job():
        return Upload(excerpt(file.name) if file else "", form.sheet(), form.defaults())


def _reread(kept: Upload, columns: ColumnForm) -> Upload:
    old = kept.sheet
    choices = columns.added_to(old.leftovers.choices)
    try:
        sheet = read_sheet(old.content, old.encoding, old.chosen_date_order, choices)
    except UnreadableFile as error:
        advice = _("Choose other columns, or upload the sheet again with “More options”.")
        raise Refusal("unreadable-file", f"{error.cause} {advice}") from None
    return replace(kept, sheet=sheet)


def _keep(request: HttpRequest, read: Callable[[], Upload]) -> str:
    """Each reading has its own key, so a page that is open in another tab stays true."""
    by = Actor.of(request)
    require_creator(by)
    ratelimits.spend(ratelimits.UPLOAD, by)
    key = secrets.token_urlsafe(24)
    _entry(request, key).take(read(), KEPT_SECONDS)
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


def _carry_out(request: HttpRequest, plan: Plan) -> None:
    try:
        require_creator(Actor.of(request))
        if "apply" in request.POST:
            count = plan.apply_changes()
            text = ngettext("%(count)d link was changed.", "%(count)d links were changed.", count)
        else:
            count = plan.carry_out()
            text = ngettext("%(count)d link was created.", "%(count)d links were created.", count)
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, text % {"count": count})


def _columns(sheet: Sheet) -> list[Column]:
    shown = (each for each in sheet.leftovers.shown.values() if each.name != RESULT)
    return [replace(each, field=each.field or parameter_in(each.name)) for each in shown]


def _unused_columns(sheet: Sheet) -> list[str]:
    unused = (each.name for each in _columns(sheet) if each.field not in APPLIED | {IGNORE})
    return list(dict.fromkeys(name for name in unused if name and not parameter_in(name)))
