from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.text import Truncator

from shortener.links.models import Link
from shortener.moderation.admin.common import ReadOnlyAdmin
from shortener.moderation.models import Report

MAX_NAMED = 5


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin):
    list_display = ["at", "about", "reason", "excerpt"]
    fields = ["at", "reason", "details", "about"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Report]:
        # One more than is named, to know whether there are others.
        some = Link.objects.only("slug", "domain").order_by("pk")[: MAX_NAMED + 1]
        return super().get_queryset(request).prefetch_related(Prefetch("links", some, "some_links"))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        # The queue leads here with the reports about one link.
        return lookup == "links__id__exact" or super().lookup_allowed(lookup, value, request)

    @admin.display(description="details")
    def excerpt(self, report: Report) -> str:
        return Truncator(report.details).chars(160)

    def about(self, report: Report) -> str:
        links: list[Link] = report.some_links  # type: ignore[attr-defined]
        named = [
            (reverse("admin:shortener_link_change", args=[link.pk]), link.label)
            for link in links[:MAX_NAMED]
        ]
        if len(links) > MAX_NAMED:
            listed = reverse("admin:shortener_link_changelist")
            named.append((f"{listed}?in_report={report.pk}", "and more"))
        return format_html_join(", ", '<a href="{}">{}</a>', named) or "a link that was removed"
