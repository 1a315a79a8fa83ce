from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

import urlcore
from shortener.core.refusals import Refusal
from shortener.forms.editing import ModelEditsOnly
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.moderation import feed_drafts, feed_uploads, feeds
from shortener.moderation.admin.common import admin_page, for_moderators, links_phrase, tell
from shortener.moderation.models import FeedDraft
from shortener.screening.models import Feed

MINUTES_A_WEEK = 7 * 24 * 60
UPLOADED = "Uploaded: "
TYPED = ("name", "source", "action", "refresh_minutes")


class FeedForm(ModelEditsOnly, forms.ModelForm):  # type: ignore[type-arg]
    actor: Actor
    # What was entered before a forecast, if the moderator comes back from one.
    typed: dict[str, Any]

    source = forms.CharField(
        label="URL or file",
        max_length=2000,
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
    )
    file = forms.FileField(
        label="Or upload a file",
        required=False,
        help_text="UTF-8 text, plain or packed with ZIP or gzip, up to 256 MiB.",
    )
    refresh_minutes = forms.IntegerField(
        label="Minutes between refreshes", min_value=1, max_value=MINUTES_A_WEEK, initial=60
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Not through `self.initial`, or saving would take these values for unchanged.
        for name in self.typed.keys() & self.fields.keys():
            self[name].initial = self.typed[name]
        self.fields["source"].help_text = (
            "A list of URLs or hosts, a hosts file, an ad blocker's list or URLhaus's CSV. "
            f"Enter its URL, or the name of a file in {feeds.feed_folder()}."
        )

    def clean_source(self) -> str:
        source: str = self.cleaned_data["source"]
        is_new = bool(source) and (not self.instance.pk or "source" in self.changed_data)
        if is_new and "file" in self.files:
            raise forms.ValidationError("Enter a URL or upload a file, not both.")
        if not source and "file" not in self.files:
            raise forms.ValidationError("Enter a URL or a file's name, or upload a file.")
        if not is_new:
            return source
        try:
            return feeds.clean_source(source, by=self.actor)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from refusal

    def save(self, commit: bool = True) -> Feed:
        """Store the file, and return the feed unsaved. Call in a transaction."""
        feed: Feed = super().save(commit=False)
        if file := self.cleaned_data["file"]:
            feed.source = UPLOADED + urlcore.visible(file.name)[:200]
            feed.upload = feed_uploads.store(file)
        elif "source" in self.changed_data:
            feed.upload = ""
        return feed


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "action", "entry_count", "refreshed_at", "state"]
    fields = ["name", "source", "file", "action", "refresh_minutes"]
    actions = ["refresh", "accept_shorter"]

    def get_fields(self, request: HttpRequest, obj: Feed | None = None) -> Any:
        return [*self.fields, *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Feed | None = None) -> list[str]:
        return ["state", "entry_count", "skipped_count", "refreshed_at"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Feed | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        typed = {name: request.GET[name] for name in TYPED if name in request.GET}
        kwargs["form"] = type("FeedForm", (FeedForm,), {"actor": Actor.of(request), "typed": typed})
        return super().get_form(request, obj, change, **kwargs)

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        # Only the address for adding takes large bodies, so the form for editing is sent there too.
        if object_id := object_id or request.GET.get("feed") or None:
            form_url = reverse("admin:shortener_feed_add", query={"feed": object_id})
        feed = self.get_object(request, object_id) if object_id else None
        if "check" in request.POST and (feed or not object_id):
            _require_right(request, feed)
            form = self.get_form(request, feed)(request.POST, request.FILES, instance=feed)
            with transaction.atomic():
                if form.is_valid():
                    return redirect("admin:feed-draft", feed_drafts.propose(form.save()).pk)
        return super().changeform_view(request, object_id, form_url, extra_context)

    @admin.display(description="uploaded")
    def file(self, feed: Feed) -> str:
        """Stands in for the upload field, for those who may only view the feed."""
        return "Yes" if feed.upload else "No"

    def state(self, feed: Feed) -> str:
        if feed.problem:
            return f"{feed.problem}{' The old list still applies.' if feed.entry_count else ''}"
        return "In use" if feed.refreshed_at else "Waiting for its first refresh"

    def save_model(self, request: HttpRequest, obj: Feed, form: Any, change: bool) -> None:
        feeds.subscribe(obj, by=Actor.of(request))

    def delete_model(self, request: HttpRequest, obj: Feed) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Feed]) -> None:
        for feed in queryset:
            entry = feeds.unsubscribe(feed, by=Actor.of(request))
            tell(request, f"Removing “{feed}” changed {links_phrase(entry.link_count)}.", entry)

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


@for_moderators
def show_draft(request: HttpRequest, pk: int) -> HttpResponse:
    draft = FeedDraft.objects.filter(pk=pk).first()
    if draft is None:
        messages.warning(request, "That forecast was saved already, or is over an hour old.")
        return redirect("admin:shortener_feed_changelist")
    _require_right(request, draft.feed)
    if request.method == "POST":
        feed = feed_drafts.accept(draft, by=Actor.of(request))
        messages.success(request, f"Saved “{feed}”. Its list applies in a moment.")
        return redirect("admin:shortener_feed_changelist")
    typed = {name: getattr(draft, name) for name in TYPED} | {"feed": draft.feed_id or ""}
    if draft.upload:
        del typed["source"]
    edit_url = reverse("admin:shortener_feed_add", query=typed)
    title = f"Forecast for the feed “{draft}”"
    return admin_page(request, "moderation/feed_draft.html", title, draft=draft, edit_url=edit_url)


def _require_right(request: HttpRequest, feed: Feed | None) -> None:
    if not request.user.has_perm("shortener.change_feed" if feed else "shortener.add_feed"):
        raise PermissionDenied
