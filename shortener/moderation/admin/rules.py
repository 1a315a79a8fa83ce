from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

import urlcore
from shortener.core.refusals import Refusal
from shortener.forms.fields import show_refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.moderation import rules
from shortener.moderation.admin.common import QuickAdmin, admin_page, go_back, links_phrase, tell
from shortener.moderation.targets import caution, rule_for
from shortener.screening.models import Rule, RuleAction, RuleKind


class RuleForm(forms.Form):
    rule: Rule

    target = forms.CharField(
        label="Domain, URL prefix or IP network",
        help_text="example.org covers its subdomains too. Also example.org/files/ or "
        "203.0.113.0/24. For allow-only mode, block * and allow your own sites.",
        widget=forms.TextInput({"class": "vTextField", "autofocus": True}),
    )
    action = forms.ChoiceField(choices=RuleAction.choices)
    reason = forms.CharField(required=False, widget=forms.TextInput({"class": "vTextField"}))

    def clean(self) -> None:
        try:
            if not self.errors:
                self.rule = rule_for(self.cleaned_data["target"], self.cleaned_data["action"])
                audit.clean_reason(self.cleaned_data["reason"])
        except Refusal as refusal:
            show_refusal(self, refusal)


@admin.register(Rule)
class RuleAdmin(QuickAdmin):
    list_display = ["name", "kind", "action", "reason", "created_at"]
    list_filter = ["action", "kind"]
    search_fields = ["target", "reason"]
    fields = ["name", "kind", "action", "reason", "created_at"]

    @admin.display(description="target")
    def name(self, rule: Rule) -> str:
        if rule.kind == RuleKind.DOMAIN and "xn--" in rule.target:
            return f"{rule.target} ({urlcore.parse(f'http://{rule.target}/').unicode_host})"
        return rule.target

    def has_change_permission(self, request: HttpRequest, obj: Rule | None = None) -> bool:
        # A new rule for the same target takes its place, after showing what that does.
        return False

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = RuleForm(request.POST or None, initial=request.GET.dict())
        context: dict[str, Any] = {"form": form, "next": reverse("admin:shortener_rule_changelist")}
        if form.is_valid():
            rule, warning = form.rule, caution(form.rule)
            # Save only the rule whose forecast was shown. An edited one gets a new forecast.
            was_shown = request.POST.get("shown") == str(rule) and "save" in request.POST
            if was_shown and (not warning or "sure" in request.POST):
                return self._save(request, rule, form.cleaned_data["reason"])
            context |= {
                "rule": rule,
                "caution": warning,
                "unsure": was_shown,
                "forecast": rules.forecast([rule]),
                "replaced": Rule.objects.filter(target=rule.target).first(),
            }
        return admin_page(request, "moderation/add_rule.html", "Add rule", **context)

    def delete_model(self, request: HttpRequest, obj: Rule) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[Rule]) -> None:
        if entry := rules.remove_rules(queryset, by=Actor.of(request)):
            back = reverse("admin:shortener_rule_changelist")
            text = f"That changed {links_phrase(entry.link_count)}."
            for target, action in entry.details["after"].items():
                text += f" The earlier rule “{action} {target}” applies again."
            tell(request, text, entry, back)

    def _save(self, request: HttpRequest, rule: Rule, reason: str) -> HttpResponse:
        if entry := rules.add_rules([rule], by=Actor.of(request), reason=reason):
            text = f"Saved the rule “{rule}”, which changed {links_phrase(entry.link_count)}."
        else:
            text = f"The rule “{rule}” exists already."
        tell(request, text, entry)
        return go_back(request)
