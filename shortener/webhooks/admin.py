"""Webhooks in the admin. Only administrators get here, since a webhook can reach the intranet."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from shortener.core.refusals import Refusal
from shortener.forms.editing import ModelEditsOnly
from shortener.forms.fields import LITERAL_INPUT, RawText
from shortener.forms.new_secrets import new_secret, redirect_with_secret
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.moderation.admin.common import ReadOnlyAdmin, admin_page
from shortener.webhooks import receivers
from shortener.webhooks.delivery import retry_now
from shortener.webhooks.models import EventType, Webhook, WebhookMessage
from shortener.webhooks.queueing import trial_message
from urlcore import Url


def _is_administrator(request: HttpRequest, obj: Any = None) -> bool:
    return request.user.is_superuser


class WebhookForm(ModelEditsOnly, forms.ModelForm):  # type: ignore[type-arg]
    event_types = forms.MultipleChoiceField(
        label="Events",
        choices=EventType.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="If you choose none, all are sent.",
    )


class NewWebhookForm(WebhookForm):
    url = RawText(
        label="Address",
        help_text="It is stored encrypted, and only its host is shown again.",
        widget=forms.TextInput(LITERAL_INPUT | {"class": "vURLField", "inputmode": "url"}),
    )

    def clean_url(self) -> Url:
        try:
            return receivers.clean_url(self.cleaned_data["url"])
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from None


@admin.register(Webhook)
class WebhookAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "state", "undelivered", "delivered_at"]
    actions = ["send_test", "retry"]

    has_module_permission = has_view_permission = staticmethod(_is_administrator)
    has_add_permission = has_change_permission = staticmethod(_is_administrator)
    has_delete_permission = staticmethod(_is_administrator)

    def get_fields(self, request: HttpRequest, obj: Webhook | None = None) -> Any:
        first = [*self.get_readonly_fields(request, obj), "active"] if obj else ["url"]
        return [*first, "event_types", "text_only", "intranet"]

    def get_readonly_fields(self, request: HttpRequest, obj: Webhook | None = None) -> list[str]:
        return ["state", "undelivered"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Webhook | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form = WebhookForm if obj else NewWebhookForm
        return super().get_form(request, obj, change, form=form, **kwargs)

    def undelivered(self, webhook: Webhook) -> str:
        return format_html(
            '<a href="{}?webhook__id__exact={}">{waiting} waiting, {given_up} given up</a>',
            reverse("admin:shortener_webhookmessage_changelist"),
            webhook.pk,
            **receivers.message_counts(webhook),
        )

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        by = Actor.of(request)
        if not change:
            secret = receivers.add_webhook(obj, form.cleaned_data["url"], by=by)
            request.META["plainlink.webhook_secret"] = secret
        elif form.changed_data:
            if obj.active and "active" in form.changed_data:
                obj.active_since = timezone.now()
            obj.save()
            changed = ", ".join(str(form[name].label).lower() for name in form.changed_data)
            audit.record(by, "change-webhook", subject=f"webhook {obj.pk}", reason=changed)

    def response_add(self, request: HttpRequest, obj: Webhook, *_rest: Any) -> HttpResponse:
        return redirect_with_secret(request, (obj.pk, request.META["plainlink.webhook_secret"]))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "GET" or "new" not in request.GET or not _is_administrator(request):
            return super().add_view(request, *args, **kwargs)
        pk, secret = new_secret(request) or (0, "")
        webhook = Webhook.objects.filter(pk=pk).first()
        return admin_page(
            request, "webhook_secret.html", "Signing secret", webhook=webhook, secret=secret
        )

    def get_actions(self, request: HttpRequest) -> Any:
        actions = super().get_actions(request)
        # Django's bulk deletion would leave no audit entry.
        actions.pop("delete_selected", None)
        return actions

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        undelivered = WebhookMessage.objects.filter(webhook__in=objs).count()
        counts = {"webhooks": len(objs), "undelivered messages": undelivered}
        return [str(each) for each in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Webhook) -> None:
        receivers.remove_webhook(obj, by=Actor.of(request))

    @admin.action(description="Send a test message")
    def send_test(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        for webhook in _active_among(request, webhooks):
            trial_message(webhook).save()
            text = f"A test message is queued for webhook {webhook.pk}. Reload to see how it went."
            messages.success(request, text)

    @admin.action(description="Send undelivered messages again")
    def retry(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        for webhook in _active_among(request, webhooks):
            count = retry_now(webhook)
            messages.success(request, f"Messages queued again for webhook {webhook.pk}: {count:,}.")


def _active_among(request: HttpRequest, webhooks: QuerySet[Webhook]) -> QuerySet[Webhook]:
    for webhook in webhooks.filter(active=False):
        messages.warning(request, f"Webhook {webhook.pk} is off. Make it active first.")
    return webhooks.filter(active=True)


@admin.register(WebhookMessage)
class WebhookMessageAdmin(ReadOnlyAdmin):
    list_display = ["type", "webhook", "happened_at", "attempts", "next_attempt", "problem"]
    list_select_related = ["webhook"]
    fields = ["public_id", "type", "webhook", "happened_at", "attempts", "next_attempt", "problem"]

    has_module_permission = has_view_permission = staticmethod(_is_administrator)

    @admin.display(empty_value="Given up")
    def next_attempt(self, message: WebhookMessage) -> Any:
        return message.due_at and max(message.due_at, message.webhook.free_at)
