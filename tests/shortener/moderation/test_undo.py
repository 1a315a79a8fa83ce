from io import StringIO
from itertools import permutations, product

import pytest
from django.core.management import call_command
from django.utils import timezone

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.moderation import decisions, rules
from shortener.moderation.targets import rule_for
from shortener.moderation.undo import reinstate, undo
from shortener.screening.models import Rule
from tests.shortener.moderation.steps import add_rule, only, status

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("verbs", list(product(["block", "unblock"], repeat=2)))
def test_latest_standing_decision_holds_in_whatever_order_others_are_undone(make_link, verbs):
    for order in permutations(range(3)):
        links = only(make_link())
        entries = [
            getattr(decisions, verb)(links, by=OPERATOR, reason=f"Reason {number}")
            for number, verb in enumerate(["block", *verbs])
        ]
        for number in (number for number in order if entries[number]):
            undo(entries[number], by=OPERATOR)
            entries[number] = None
            last = next(filter(None, reversed(entries)), None)
            blocks = last and last.action == "block"
            expected = (last.at, last.reason) if blocks else (None, "")
            assert links.values_list("blocked_at", "block_reason").get() == expected


def test_block_by_hand_outlasts_a_suspension_and_the_reverse(make_link, member):
    earlier, later, plain = (make_link(by=Actor(member)) for _ in range(3))
    first = decisions.block(only(earlier), by=OPERATOR)
    decisions.suspend(member, by=OPERATOR, block_links=True)
    call_command("block", later.slug, stdout=StringIO())
    undo(first, by=OPERATOR)
    assert status(earlier) == "blocked"
    assert reinstate(member, by=OPERATOR) == 2
    assert [*map(status, (earlier, later, plain))] == ["active", "blocked", "active"]


def test_second_suspension_outlasts_the_undoing_of_the_first(member):
    for entry, stays in [(decisions.suspend(member, by=OPERATOR), n) for n in (True, False)]:
        undo(entry, by=OPERATOR)
        member.refresh_from_db()
        assert bool(member.suspended_at) is stays


def test_second_block_keeps_an_open_appeal(make_link):
    links = only(make_link())
    decisions.block(links, by=OPERATOR)
    links.update(appealed_at=timezone.now())
    decisions.block(links, by=OPERATOR)
    assert links.get().appealed_at


def test_undoing_an_approval_revives_no_hold_or_warning_that_was_undone(make_link):
    link = make_link(by=Actor())
    held = decisions.hold_since(link.created_at, by=OPERATOR)
    warned = decisions.approve(only(link), by=OPERATOR, warn=True)
    approved = decisions.approve(only(link), by=OPERATOR)
    for entry in (held, warned, approved):
        undo(entry, by=OPERATOR)
    assert (status(link), only(link).get().approved_at) == ("active", None)


@pytest.mark.parametrize(
    "free",
    [
        lambda link: decisions.unblock(only(link), by=OPERATOR),
        lambda link: rules.remove_rules(Rule.objects.all(), by=OPERATOR),
        lambda link: add_rule("example.org", "allow"),
    ],
    ids=["unblock", "remove the rule", "allow"],
)
def test_undo_restores_the_block_that_an_edited_link_had_kept(make_link, free):
    link = make_link("example.org/bad")
    add_rule("example.org")
    change_link(link, by=OPERATOR, url="example.net")
    entry = free(link)
    assert status(link) == "active"
    assert undo(entry, by=OPERATOR).link_count == 1
    assert status(link) == "blocked"


def test_undoing_an_unblock_restores_nothing_once_the_rule_is_gone(make_link):
    link = make_link("example.org/bad")
    rule = add_rule("example.org")
    change_link(link, by=OPERATOR, url="example.net")
    entry = decisions.unblock(only(link), by=OPERATOR)
    undo(rule, by=OPERATOR)
    assert undo(entry, by=OPERATOR).link_count == 0
    assert (status(link), link.stops.count()) == ("active", 0)


@pytest.mark.parametrize(("action", "after"), [("review", "pending"), ("allow", "active")])
def test_lifting_a_block_brings_back_the_rule_that_it_replaced(make_link, action, after):
    link, output = make_link(), StringIO()
    rules.add_rules([rule_for("example.org", action)], by=OPERATOR, reason="Ours")
    call_command("block", "--domain", "example.org", stdout=output)
    call_command("unblock", "--domain", "example.org", stdout=output)
    assert (status(link), *Rule.objects.values_list("action", "reason")) == (
        after,
        (action, "Ours"),
    )
    assert f"“{action} example.org” applies again" in output.getvalue()
    rules.remove_rules(Rule.objects.all(), by=OPERATOR)
    call_command("block", "--domain", "example.org", stdout=output)
    call_command("unblock", "--domain", "example.org", stdout=output)
    assert not Rule.objects.exists()
