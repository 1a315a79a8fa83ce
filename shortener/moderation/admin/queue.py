"""The queue, which is the admin's first page, and the form that it sends."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.links import waves
from shortener.links.models import Controls, Link
from shortener.moderation import queue
from shortener.moderation.admin.common import (
    CappedPaginator,
    admin_page,
    cleaned,
    for_moderators,
    go_back,
)
from shortener.moderation.admin.deciding import OUTCOMES, block_sites_of, carry_out
from shortener.moderation.admin.waves import HoldForm, SwitchForm
from shortener.moderation.dossiers import dossiers
from shortener.screening.models import Feed

PAGE_SIZE = 50


class ViewForm(forms.Form):
    """Which part of the queue is on the page."""

    show = forms.ChoiceField(choices=[(kind, kind) for kind in queue.KINDS], required=False)
    by = forms.ChoiceField(choices=[(name, name) for name in queue.GROUPINGS], required=False)
    only = forms.CharField(required=False, strip=False)

    @property
    def is_narrowed(self) -> bool:
        return bool(cleaned(self)["by"]) and "only" in self.data

    def links(self) -> QuerySet[Link]:
        view = cleaned(self)
        links = queue.waiting(view["show"])
        return queue.in_groups(links, view["by"], [view["only"]]) if self.is_narrowed else links


class DecisionForm(forms.Form):
    # A verb, followed by a link's id or a group's name if the button was that entry's own.
    do = forms.CharField(label="Decision", strip=False)
    seen_at = forms.DateTimeField()
    reason = forms.CharField(required=False)
    everything = forms.BooleanField(required=False)


def queue_page(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    view = ViewForm(request.GET)
    links = view.links()
    paginator = CappedPaginator(links, PAGE_SIZE)
    grouping = "" if view.is_narrowed else view.cleaned_data["by"]
    context: dict[str, Any]
    if grouping:
        page = Paginator(queue.groups(links, grouping), PAGE_SIZE).get_page(request.GET.get("page"))
        context = {"groups": page}
    else:
        page = paginator.get_page(request.GET.get("page"))
        entries = dossiers(list(page))
        entries.sort(key=lambda entry: (-entry.link.urgency, -entry.recent_clicks))
        context = {"dossiers": entries}
    controls = Controls.current()
    return admin_page(
        request,
        "moderation/queue.html",
        "Queue",
        **context,
        page=page,
        total=f"{paginator.count:,}{'+' if paginator.is_capped else ''}",
        view=view.cleaned_data,
        is_narrowed=view.is_narrowed,
        grouping=grouping,
        kinds=queue.KINDS,
        seen_at=now.isoformat(),
        controls=controls,
        create_mode=settings.PLAINLINK_CREATE,
        surge_limit=waves.surge_limit(controls),
        switch_form=SwitchForm(initial={"mode": controls.mode, "limit": controls.surge_limit}),
        hold_form=HoldForm(initial={"since": now - timedelta(hours=1)}),
        failing_feeds=Feed.objects.exclude(problem=""),
    )


@for_moderators
def decide(request: HttpRequest) -> HttpResponse:
    form = cleaned(DecisionForm(request.POST))
    verb, own, name = form["do"].partition(" ")
    names = [name] if own else request.POST.getlist("chosen")
    view = ViewForm(request.GET)
    grouping = "" if view.is_narrowed else cleaned(view)["by"]
    if verb not in (*OUTCOMES, "block-site") or any("\0" in name for name in names):
        raise Refusal("invalid-request", "That is not a decision.")
    if not names and not form["everything"]:
        raise Refusal("nothing-chosen", "Tick at least one entry first.")

    # A group or the whole queue means what it held when the moderator looked.
    seen_at = form["seen_at"]
    seen = view.links().exclude(revised_at__gt=seen_at).exclude(reported_at__gt=seen_at)
    if form["everything"] and not own:
        links = seen
    elif grouping:
        links = queue.in_groups(seen, grouping, names)
    else:
        links = Link.objects.filter(pk__in=[int(n) for n in names if n.isdecimal() and len(n) < 19])

    singly = bool(own) and not grouping
    if verb == "block-site":
        return block_sites_of(request, links, form["reason"], seen_at, singly=singly)
    carry_out(request, verb, links, form["reason"], seen_at, singly=singly)
    return go_back(request)
