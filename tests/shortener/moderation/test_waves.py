from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.identity.actors import OPERATOR, Actor
from shortener.links import waves
from shortener.links.models import AuditEntry, Controls
from shortener.moderation import decisions
from shortener.moderation.undo import undo
from tests.shortener.forms.pages import form_on
from tests.shortener.moderation.steps import only, status


@pytest.mark.parametrize(("mode", "answer"), [("review", 403), ("preview", 200), ("open", 302)])
def test_switch_applies_to_new_anonymous_links_alone(
    moderator, client, make_link, member, mode, answer
):
    old = make_link(by=Actor())
    moderator.post("/admin/switch/", {"mode": mode})
    links = old, make_link(by=Actor(member)), make_link(by=Actor())
    assert [client.get(link.short_url).status_code for link in links] == [302, 302, answer]


def test_surge_switches_review_on_and_says_so(moderator, make_link):
    moderator.post("/admin/switch/", {"mode": "open", "limit": 3})
    assert [make_link(by=Actor()).status for _ in range(5)] == ["active"] * 3 + ["pending"] * 2
    assert "A surge of anonymous links switched review on" in moderator.get("/admin/").text
    assert AuditEntry.objects.get(action="surge").who == "automatic"
    moderator.post("/admin/switch/", {"mode": "open", "limit": 3})
    assert make_link(by=Actor()).status == "active"


def test_surge_limit_follows_the_rate_limits_unless_it_is_set(settings):
    assert [waves.surge_limit(Controls(surge_limit=limit)) for limit in (None, 5)] == [0, 5]
    settings.PLAINLINK_RATE_LIMIT = True
    assert [waves.surge_limit(Controls(surge_limit=limit)) for limit in (None, 0)] == [300, 0]


def test_hold_is_undone_as_one_and_leaves_later_decisions(moderator, make_link, member, settings):
    early, held, blocked, warned = (make_link(by=Actor()) for _ in range(4))
    members = make_link(by=Actor(member))
    settings.PLAINLINK_CREATE = "review"
    waiting = make_link(by=Actor())
    only(early).update(created_at=timezone.now() - timedelta(hours=2))
    moderator.post("/admin/hold/", {"since": (timezone.now() - timedelta(hours=1)).isoformat()})
    entry = AuditEntry.objects.get()
    assert entry.link_count == 3
    assert [*map(status, (early, members, held))] == ["active", "active", "pending"]
    decisions.block(only(blocked), by=OPERATOR)
    decisions.approve(only(warned), by=OPERATOR, warn=True)
    undo(entry, by=OPERATOR)
    after = [*map(status, (held, blocked, warned, waiting))]
    assert after == ["active", "blocked", "warned", "pending"]


def test_undoing_a_bulk_block_leaves_other_blocks(make_link):
    before, plain, again = make_link(), make_link(), make_link()
    decisions.block(only(before), by=OPERATOR)
    entry = decisions.block(only(before, plain, again), by=OPERATOR)
    decisions.unblock(only(again), by=OPERATOR)
    decisions.block(only(again), by=OPERATOR)
    assert undo(entry, by=OPERATOR).link_count == 2
    assert [*map(status, (before, plain, again))] == ["blocked", "active", "blocked"]


def test_undoing_an_unblock_restores_the_reason(make_link):
    links = only(make_link())
    decisions.block(links, by=OPERATOR, reason="Phishing")
    undo(decisions.unblock(links, by=OPERATOR), by=OPERATOR)
    assert (links.get().status, links.get().block_reason) == ("blocked", "Phishing")


def test_older_page_saves_only_what_was_changed_on_it(moderator):
    form = form_on(moderator.get("/admin/"), "limit") | {"mode": "open", "limit": 50}
    waves.switch("preview", None, by=OPERATOR)
    assert "show the preview first." in moderator.post("/admin/switch/", form, follow=True).text
    assert Controls.objects.values_list("mode", "surge_limit").get() == ("preview", 50)


def test_older_page_asks_before_it_replaces_a_colleagues_mode(moderator):
    form = form_on(moderator.get("/admin/"), "limit") | {"mode": "preview"}
    waves.switch("review", 7, by=OPERATOR)
    asked = moderator.post("/admin/switch/", form)
    assert "At present, new anonymous links wait for review" in asked.text
    assert 'value="preview" selected' in asked.text
    assert Controls.current().mode == "review"
    moderator.post("/admin/switch/", form_on(asked, "limit") | {"mode": "preview"})
    assert Controls.objects.values_list("mode", "surge_limit").get() == ("preview", 7)


@pytest.mark.parametrize(
    ("since", "status"),
    [("2020-01-01T00:00-16:16", "pending"), ("0001-01-01T00:00+16:16", "active")],
)
def test_hold_takes_any_offset_or_refuses_the_time(moderator, make_link, since, status):
    link = make_link(by=Actor())
    assert moderator.post("/admin/hold/", {"since": since}).status_code < 500
    link.refresh_from_db()
    assert link.status == status
