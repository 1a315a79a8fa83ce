"""Links in the admin. Adding and editing go through the same functions as everywhere else."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from shortener.accounts.actors import Actor
from shortener.links.change import change_link
from shortener.links.create import create_link
from shortener.links.forms import RawText, show_refusal
from shortener.links.models import Link
from shortener.links.refusals import Refusal
from shortener.links.search import matching
from shortener.links.status import Status, having_status
from shortener.moderation import decisions

OPTIONS = ["title", "expires_at", "max_visits", "preview_first", "may_trace"]


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Status.choices[::-1]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Link]) -> QuerySet[Link]:
        status = self.value()
        return queryset.filter(having_status(status, timezone.now())) if status else queryset


class LinkForm(forms.ModelForm):  # type: ignore[type-arg]
    """Stores the link while it validates, since only storing can tell that a slug is free."""

    actor: Actor
    stored: Link

    url = RawText(label="Destination", widget=forms.TextInput({"size": 80}))
    title = RawText(widget=forms.TextInput({"size": 80}))

    def clean(self) -> None:
        if self.errors:
            return
        values = dict(self.cleaned_data)
        try:
            if self.instance.pk:
                changes = {name: values[name] for name in self.changed_data}
                self.stored = change_link(
                    Link.objects.get(pk=self.instance.pk), by=self.actor, **changes
                )
            else:
                self.stored = create_link(values.pop("url"), by=self.actor, **values)
        except Refusal as refusal:
            show_refusal(self, refusal)

    def _post_clean(self) -> None:
        """The link functions have validated the model."""

    def save(self, commit: bool = True) -> Link:
        self.save_m2m = lambda: None  # type: ignore[method-assign]
        return self.stored


class NewLinkForm(LinkForm):
    slug = RawText(help_text="Leave it empty for a random one.")


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=decisions.MAX_REASON_LENGTH)


@admin.register(Link)
class LinkAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["slug", "status_label", "site", "address", "created_at"]
    list_filter = [StatusFilter]
    ordering = ["-id"]
    search_fields = ["slug"]
    search_help_text = "A slug, a short link, a destination, or a domain in either spelling."
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = ["block", "unblock"]

    def get_fields(self, request: HttpRequest, obj: Link | None = None) -> Any:
        return [
            *self.get_readonly_fields(request, obj),
            "url",
            *([] if obj else ["slug"]),
            *OPTIONS,
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Link | None = None) -> list[str]:
        return ["short_link", "status_label", "block_reason", "owner", "created_at"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Link | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        base = LinkForm if obj else NewLinkForm
        form = type(base.__name__, (base,), {"actor": Actor.of(request)})
        return super().get_form(request, obj, change, form=form, **kwargs)

    def save_model(self, request: HttpRequest, obj: Link, form: Any, change: bool) -> None:
        """`LinkForm` has stored it."""

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Link], search_term: str
    ) -> tuple[QuerySet[Link], bool]:
        return queryset.filter(matching(search_term)) if search_term.strip() else queryset, False

    def has_delete_permission(self, request: HttpRequest, obj: Link | None = None) -> bool:
        # Removing the row would free its slug.
        return False

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return Actor.of(request).is_moderator

    @admin.display(description="status")
    def status_label(self, link: Link) -> str:
        return str(link.status.label)

    @admin.display(description="destination")
    def address(self, link: Link) -> str:
        return Truncator(link.url).chars(80)

    def short_link(self, link: Link) -> str:
        return format_html('{} (<a href="{}">preview</a>)', link.short_url, link.preview_url)

    @admin.action(description="Block selected links", permissions=["moderate"])
    def block(self, request: HttpRequest, links: QuerySet[Link]) -> HttpResponse | None:
        return self._decide(request, links, "Block", decisions.block)

    @admin.action(description="Unblock selected links", permissions=["moderate"])
    def unblock(self, request: HttpRequest, links: QuerySet[Link]) -> HttpResponse | None:
        return self._decide(request, links, "Unblock", decisions.unblock)

    def _decide(
        self, request: HttpRequest, links: QuerySet[Link], verb: str, decide: Callable[..., int]
    ) -> HttpResponse | None:
        form = ReasonForm(request.POST if "reason" in request.POST else None)
        if form.is_valid():
            try:
                count = decide(links, by=Actor.of(request), reason=form.cleaned_data["reason"])
            except Refusal as refusal:
                show_refusal(form, refusal)
            else:
                self.message_user(request, f"{verb}ed {count} of the selected links.")
                return None
        context = self.admin_site.each_context(request) | {
            "title": f"{verb} links",
            "verb": verb,
            "form": form,
            "count": links.count(),
            "sample": links[:10],
            "selected": request.POST.getlist("_selected_action"),
        }
        return render(request, "admin/ask_reason.html", context)
