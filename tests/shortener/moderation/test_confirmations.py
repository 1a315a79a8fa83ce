"""The admin offers only what can be done, and reports only what happened."""

import pytest
from django.urls import reverse

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.models import AuditEntry, Controls
from shortener.moderation import decisions, reports
from tests.shortener.moderation.steps import report

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("create", ["review", "members"])
def test_switch_is_neither_offered_nor_saved_if_the_operator_decides(moderator, settings, create):
    moderator.post("/admin/switch/", {"mode": "preview"})
    settings.PLAINLINK_CREATE = create
    page = moderator.post("/admin/switch/", {"mode": "open"}, follow=True).text
    assert "Nothing was saved." in page
    assert "work at once" not in page
    assert (Controls.current().mode, AuditEntry.objects.count()) == ("preview", 1)


def test_list_of_reports_names_their_links(moderator, make_link, django_assert_max_num_queries):
    links = [make_link(slug=f"poster{number}") for number in range(7)]
    for link in links[:6]:
        report(link)
    reports.report({link.pk for link in links}, "spam", "", by=Actor())
    with django_assert_max_num_queries(12):
        page = moderator.get("/admin/shortener/report/").text
    assert page.count(f'/link/{links[0].pk}/change/">poster0</a>') == 2
    assert (page.count(">poster5<"), page.count("and more")) == (1, 1)


def test_repeated_suspension_and_reinstatement_say_so(moderator, member):
    def send(path):
        return moderator.post(path, {"account": member.username}, follow=True).text

    first = decisions.suspend(member, by=OPERATOR)
    assert "was suspended already" in send("/admin/suspensions/")
    assert "stays suspended" in send(reverse("admin:undo", args=[first.pk]))
    reinstate = reverse("admin:reinstate", args=[member.pk])
    assert "Reinstated" in send(reinstate)
    assert "is not suspended" in send(reinstate)
