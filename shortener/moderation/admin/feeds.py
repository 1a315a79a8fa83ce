from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.moderation import feeds
from shortener.screening.models import Feed

MINUTES_A_WEEK = 7 * 24 * 60


class FeedForm(forms.ModelForm):  # type: ignore[type-arg]
    actor: Actor

    refresh_minutes = forms.IntegerField(
        label="Minutes between refreshes", min_value=1, max_value=MINUTES_A_WEEK, initial=60
    )

    def clean_source(self) -> str:
        source: str = self.cleaned_data["source"]
        try:
            is_new = "source" in self.changed_data
            return feeds.clean_source(source, by=self.actor) if is_new else source
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from refusal


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "action", "entry_count", "refreshed_at", "state"]
    fields = ["name", "source", "action", "refresh_minutes"]
    actions = ["refresh", "accept_shorter"]

    def get_fields(self, request: HttpRequest, obj: Feed | None = None) -> Any:
        return [*self.fields, *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Feed | None = None) -> list[str]:
        return ["state", "entry_count", "skipped_count", "refreshed_at"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Feed | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        kwargs["form"] = type("FeedForm", (FeedForm,), {"actor": Actor.of(request)})
        kwargs["help_texts"] = {
            "source": "A list of URLs or hosts, a hosts file, or URLhaus's CSV. Enter its URL, "
            f"or the name of a file in {feeds.feed_folder()}."
        }
        return super().get_form(request, obj, change, **kwargs)

    def state(self, feed: Feed) -> str:
        if feed.problem:
            return f"{feed.problem}{' The old list still applies.' if feed.entry_count else ''}"
        return "In use" if feed.refreshed_at else "Waiting for its first refresh"

    def save_model(self, request: HttpRequest, obj: Feed, form: Any, change: bool) -> None:
        obj.due_at, obj.digest = timezone.now(), ""
        obj.may_shrink = "source" in form.changed_data
        obj.save()
        action = "change-feed" if change else "add-feed"
        audit.record(Actor.of(request), action, subject=f"{obj.name} ({obj.action})")

    def delete_model(self, request: HttpRequest, obj: Feed) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Feed]) -> None:
        for feed in queryset:
            feeds.unsubscribe(feed, by=Actor.of(request))

    @admin.action(description="Refresh now", permissions=["change"])
    def refresh(self, request: HttpRequest, chosen: QuerySet[Feed]) -> None:
        chosen.update(due_at=timezone.now())
        self.message_user(request, "The refresh starts in a moment. Reload to see how it went.")

    @admin.action(description="Refresh now and accept a much shorter list", permissions=["change"])
    def accept_shorter(self, request: HttpRequest, chosen: QuerySet[Feed]) -> None:
        for feed in chosen:
            audit.record(Actor.of(request), "accept-shorter-feed", subject=feed.name)
        chosen.update(may_shrink=True)
        self.refresh(request, chosen)
