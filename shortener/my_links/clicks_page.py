"""The clicks of the links that match the filters of "My links", in a range of days."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from shortener.clicks.ranges import DayRange, day_range
from shortener.clicks.reports import all_time_clicks, range_statistics, top_links
from shortener.core.refusals import Refusal
from shortener.forms.fields import RawText, show_refusal
from shortener.identity.members import signed_in
from shortener.identity.models import User
from shortener.my_links.list_page import ListForm


class ClicksForm(ListForm):
    """The list's filters and a range of days. `span` is set once the form is valid."""

    span: DayRange

    def __init__(self, user: User, query: QueryDict) -> None:
        super().__init__(user, query)
        del self.fields["sort"]
        for name, label in (("from", _("First day")), ("to", _("Last day"))):
            self.fields[name] = RawText(label=label, widget=forms.TextInput({"type": "date"}))

    def clean(self) -> dict[str, Any]:
        try:
            self.span = day_range(self.cleaned_data["from"], self.cleaned_data["to"])
        except Refusal as refusal:
            show_refusal(self, refusal)
        else:
            # Show the days that an empty field stands for.
            filled = {"from": self.span.first.isoformat(), "to": self.span.last.isoformat()}
            self.data = dict(self.data.items()) | filled
        return self.cleaned_data


@login_required
def clicks(request: HttpRequest) -> HttpResponse:
    form = ClicksForm(signed_in(request), request.GET)
    links = form.links()
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        context |= {
            "link_count": links.count(),
            "statistics": range_statistics(links, form.span),
            "top_links": top_links(links, form.span),
            "all_time_clicks": all_time_clicks(links),
        }
    return render(request, "my_links/clicks.html", context)
