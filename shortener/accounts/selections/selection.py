"""The links that a member selected in their list: the ticked ones, or all that match it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from shortener.accounts.my_links import PAGE_SIZE, ListForm
from shortener.identity.members import signed_in


class Selection:
    """The query string holds the list's filters, and the body the action and the ticked links."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.action = request.POST.get("action", "")
        ticked = request.POST.getlist("link")
        self.ids = [pk for pk in ticked if pk.isdecimal() and len(pk) < 19][:PAGE_SIZE]
        # The buttons that hand over and delete say which links they mean, so `which` is not read.
        self.is_all = self.action == "hand-over-all" or (
            request.POST.get("which") == "all" and self.action not in ("hand-over", "delete")
        )
        matching = ListForm(signed_in(request), request.GET).links()
        self.links = matching if self.is_all else matching.filter(pk__in=self.ids)
        self.count = self.links.count()

    def back_to_list(self) -> HttpResponse:
        return redirect(f"{reverse('my-links')}?{self._request.GET.urlencode()}".rstrip("?"))

    def ask_for_ticks(self) -> HttpResponse:
        messages.warning(self._request, _("Tick at least one link first."))
        return self.back_to_list()
