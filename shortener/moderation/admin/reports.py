from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from shortener.moderation.admin.common import ReadOnlyAdmin
from shortener.moderation.models import Report


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin):
    list_display = ["at", "reason", "excerpt", "about"]
    fields = ["at", "reason", "details", "about"]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        # The queue leads here with the reports about one link.
        return lookup == "links__id__exact" or super().lookup_allowed(lookup, value, request)

    @admin.display(description="details")
    def excerpt(self, report: Report) -> str:
        return Truncator(report.details).chars(160)

    def about(self, report: Report) -> str:
        links = reverse("admin:shortener_link_changelist")
        return format_html('<a href="{}?in_report={}">its links</a>', links, report.pk)
