"""The admin pages for uploading a file to import and reading its report."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from shortener.identity.actors import Actor
from shortener.transfer.models import ImportJob, UploadChunk
from shortener.transfer.reading.records import UnreadableFile, excerpt
from shortener.transfer.reading.source import codec_for

CHUNK_BYTES = 1024 * 1024
OPTIONS = ("dry_run", "update", "owner", "encoding", "date_order")


class UploadForm(forms.ModelForm):  # type: ignore[type-arg]
    file = forms.FileField(
        help_text="CSV or JSON from YOURLS, Shlink, Kutt, Bitly, Plainlink or a spreadsheet, "
        "up to 256 MiB. It is deleted when the import ends."
    )

    def clean_encoding(self) -> str:
        encoding: str = self.cleaned_data["encoding"]
        try:
            codec_for(encoding)
        except UnreadableFile as error:
            raise forms.ValidationError(str(error)) from error
        return encoding


@admin.register(ImportJob)
class ImportJobAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = UploadForm
    change_form_template = "transfer/import_job.html"
    list_display = ("file_name", "state", "progress", "dry_run", "created_at", "created_by")
    list_select_related = ("created_by",)
    raw_id_fields = ("owner",)

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("report")

    def get_fields(self, request: HttpRequest, obj: ImportJob | None = None) -> Any:
        if obj is None:
            return ("file", *OPTIONS)
        return ("state", "progress", "report", "created_at", "created_by", *OPTIONS)

    def has_change_permission(self, request: HttpRequest, obj: ImportJob | None = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: ImportJob | None = None) -> bool:
        return super().has_view_permission(request, obj) or self.has_add_permission(request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List only the jobs. Django's default would load every chunk of their uploads."""
        return [str(job) for job in objs], {"imports": len(objs)}, set(), []

    def save_model(self, request: HttpRequest, obj: ImportJob, form: Any, change: bool) -> None:
        upload = form.cleaned_data["file"]
        obj.file_name = excerpt(upload.name)[:255]
        obj.created_by = Actor.of(request).user
        obj.save()
        for content in upload.chunks(CHUNK_BYTES):
            UploadChunk.objects.create(job=obj, content=content)

    def response_add(
        self, request: HttpRequest, obj: ImportJob, post_url_continue: str | None = None
    ) -> HttpResponse:
        return redirect("admin:shortener_importjob_change", obj.pk)

    @admin.display(description="progress")
    def progress(self, job: ImportJob) -> str:
        if job.rows_total is None:
            return "Reading the file" if job.state == ImportJob.State.RUNNING else "-"
        bar = '<progress aria-label="Rows done" value="{}" max="{}"></progress> {}'
        rows = f"{job.rows_done:,} of {job.rows_total:,} rows"
        return format_html(bar, job.rows_done, job.rows_total or 1, rows)
