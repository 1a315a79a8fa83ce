from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.models import AuditEntry
from shortener.moderation import undo
from shortener.moderation.admin.common import (
    ReadOnlyAdmin,
    for_moderators,
    go_back,
    links_phrase,
    tell,
)


@admin.register(AuditEntry)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["at", "who", "action", "what", "why", "links", "undoing"]
    list_select_related = ["user", "undone_by"]
    search_fields = ["action", "subject", "reason", "user__username"]
    fields = ["at", "who", "action", "subject", "reason", "links", "rules", "undoing"]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        audit.with_names(changelist.result_list)
        return changelist

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        entry = super().get_object(request, object_id, from_field)
        return entry and audit.with_names([entry])[0]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        found, repeats = super().get_search_results(request, queryset, search_term)
        if search_term:
            found |= queryset.filter(audit.about_account(search_term.strip()))
        return found, repeats

    def what(self, entry: AuditEntry) -> str:
        return Truncator(entry.subject).chars(80)

    def why(self, entry: AuditEntry) -> str:
        return Truncator(entry.reason).chars(120)

    @admin.display(description="links changed")
    def links(self, entry: AuditEntry) -> str:
        if not entry.link_count:
            return "0"
        if entry.action in ("import", "undo-import"):
            return links_phrase(entry.link_count)
        query = f"id={entry.link_id}" if entry.link_id else f"changed_by={entry.pk}"
        links = reverse("admin:shortener_link_changelist")
        return format_html('<a href="{}?{}">{}</a>', links, query, links_phrase(entry.link_count))

    def rules(self, entry: AuditEntry) -> str:
        before, after = entry.details.get("before", {}), entry.details.get("after", {})
        rows = (
            (target, before.get(target, ["no rule"])[0], after.get(target, "no rule"))
            for target in before | after
        )
        return format_html_join("", "<div>{}: {} → {}</div>", rows) or "-"

    @admin.display(description="undo")
    def undoing(self, entry: AuditEntry) -> str:
        if not undo.can_undo(entry):
            return "undone" if hasattr(entry, "undone_by") else ""
        # The form around the list or the entry carries the CSRF token.
        return format_html(
            '<button class="button" formaction="{}" name="next" value="{}">Undo</button>',
            reverse("admin:undo", args=[entry.pk]),
            reverse("admin:shortener_auditentry_changelist"),
        )


@for_moderators
def undo_entry(request: HttpRequest, pk: int) -> HttpResponse:
    entry = get_object_or_404(AuditEntry, pk=pk)
    rule_rights = ["shortener.add_rule", "shortener.delete_rule"]
    if entry.action in undo.RULE_ACTIONS and not request.user.has_perms(rule_rights):
        raise PermissionDenied
    undoing = undo.undo(entry, by=Actor.of(request))
    text = f"Undid “{audit.with_names([entry])[0]}” for {links_phrase(undoing.link_count)}."
    if entry.action == "suspend":
        account = User.objects.filter(pk=entry.details["account"])
        if account.exclude(suspended_at=None).exists():
            text += " The account stays suspended, by another decision."
    frees = entry.action in ("block", "suspend", "hold", "add-rule")
    tell(request, text, undoing, links=undo.links_concerned(entry), frees=frees)
    return go_back(request)
