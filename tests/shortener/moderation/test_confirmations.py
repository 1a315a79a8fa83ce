"""The admin offers only what can be done, and reports only what happened."""

import re
from html import unescape

import pytest
from django.urls import reverse

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.models import AuditEntry, Controls
from shortener.moderation import decisions, reports
from shortener.moderation.feeds import refresh_feeds
from shortener.screening.models import Feed
from tests.shortener.moderation.steps import add_rule, only, report, status

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("create", ["review", "members"])
def test_switch_is_neither_offered_nor_saved_if_the_operator_decides(moderator, settings, create):
    moderator.post("/admin/switch/", {"mode": "preview"}, follow=True)
    settings.PLAINLINK_CREATE = create
    page = moderator.post("/admin/switch/", {"mode": "open"}, follow=True).text
    assert "Nothing was saved." in page
    assert "work at once" not in page
    assert "show the preview first" not in page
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


def offered(moderator, link):
    """The page of a link, and its links by their text."""
    page = moderator.get(f"/admin/shortener/link/{link.pk}/change/").text
    return page, {text: unescape(to) for to, text in re.findall('<a href="([^"]*)">([^<]*)<', page)}


def test_link_that_a_rule_blocks_leads_to_the_rule_instead_of_unblock(moderator, decide, make_link):
    link = make_link("example.org/menu?day=1#top")
    add_rule("example.org")
    page, links = offered(moderator, link)
    assert 'value="unblock' not in page
    assert "/delete/" in moderator.get(links["Open the rule"]).text

    decisions.block(only(link), by=OPERATOR)
    assert ">Lift the manual block<" in offered(moderator, link)[0]
    assert "Unblocked" not in decide(f"unblock {link.pk}").text

    proposed = moderator.get(links["Allow this address…"]).context["form"].initial
    add_rule(proposed["target"], proposed["action"])
    assert status(link) == "active"


def test_link_that_a_feed_blocks_leads_to_the_feed(moderator, make_link, tmp_path):
    link = make_link("example.org")
    (listed := tmp_path / "list.txt").write_text("example.org\n")
    Feed.objects.create(name="Other", source=str(listed), action="review")
    feed = Feed.objects.create(name="A & B", source=str(listed), action="block")
    refresh_feeds()
    page, _links = offered(moderator, link)
    assert status(link) == "blocked"
    assert 'value="unblock' not in page
    address = re.search('href="([^"]*)">Open the feed', page)[1]
    assert [*moderator.get(address).context["cl"].result_list] == [feed]


def test_trace_now_says_when_no_trace_will_be_made(decide, make_link, settings):
    assert settings.PLAINLINK_FETCH.is_off
    assert "No trace will be made" in decide(f"trace {make_link().pk}").text
