from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.access.manage_links import issue_manage_url
from shortener.moderation import decisions, queue, reports, rules
from shortener.moderation.appeal_answers import mail_appeal_answers
from shortener.moderation.undo import undo
from shortener.screening.models import Rule
from tests.shortener.moderation.steps import add_rule, only, report, status

pytestmark = pytest.mark.django_db


def appeal(link, text="It is our library."):
    reports.appeal(only(link).get(), text, by=Actor())


@pytest.mark.parametrize("owner", ["member", "anonymous"])
def test_owner_sees_how_an_appeal_stands_but_no_ones_words(make_link, member, owner):
    browser = Client()
    if owner == "member":
        link = make_link(by=Actor(member))
        browser.force_login(member)
        address = f"/-/links/{link.pk}"
    else:
        address = issue_manage_url(link := make_link(by=Actor()))

    def shown():
        page = browser.get(address).text
        assert "This link is blocked" in page
        assert "Private" not in page
        return [word for word in ("arrived on", "refused an appeal") if word in page]

    decisions.block(only(link), by=OPERATOR, reason="Private note")
    assert shown() == []
    appeal(link, "Private words of a stranger")
    assert shown() == ["arrived on"]
    undo(decisions.reject_appeal(only(link), by=OPERATOR), by=OPERATOR)
    assert shown() == ["arrived on"]
    decisions.reject_appeal(only(link), by=OPERATOR, reason="Private note")
    decisions.block(only(link), by=OPERATOR)
    assert shown() == ["refused an appeal"]
    decisions.unblock(only(link), by=OPERATOR)
    add_rule("example.org")
    assert shown() == []


def test_queue_shows_an_appeal_whole_whatever_came_after_it(moderator, make_link):
    decisions.block(only(link := make_link()), by=OPERATOR)
    appeal(link, "word " * 900 + "Call 555.")
    for _ in range(3):
        report(link, details="Later")
    assert "Call 555." in moderator.get("/admin/").text
    listed = moderator.get("/admin/shortener/report/", {"links__id__exact": link.pk})
    assert listed.context["cl"].result_count == 4


@pytest.mark.parametrize(
    "settle",
    [
        lambda: add_rule("www.example.org", "allow"),
        lambda: rules.remove_rules(Rule.objects.all(), by=OPERATOR),
    ],
    ids=["allow", "remove the rule"],
)
def test_appeal_closes_with_the_block_and_opens_if_that_is_undone(make_link, settle):
    link = make_link("www.example.org/page")
    add_rule("example.org")
    appeal(link)
    entry = settle()
    assert only(link).get().appealed_at is None
    undo(entry, by=OPERATOR)
    assert [*queue.waiting("appealed")] == [link]
    settle()
    add_rule("www.example.org/page")
    assert (status(link), [*queue.waiting()]) == ("blocked", [])


def test_appeal_stays_open_until_the_last_block_is_gone(make_link):
    links = only(link := make_link())
    rule = add_rule("example.org")
    appeal(link)
    decisions.block(links, by=OPERATOR)
    decisions.unblock(links, by=OPERATOR)
    by_hand = decisions.block(links, by=OPERATOR)
    undo(rule, by=OPERATOR)
    assert [*queue.waiting("appealed")] == [link]
    undo(by_hand, by=OPERATOR)
    assert links.get().appealed_at is None


@pytest.fixture
def mailed(settings, mailoutbox):
    """Run the job twice, and return the mails that are new."""
    settings.PLAINLINK_SENDS_MAIL = True

    def run():
        mailoutbox.clear()
        mail_appeal_answers()
        mail_appeal_answers()
        return list(mailoutbox)

    return run


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_user("ada", "ada@example.org")


@pytest.mark.parametrize(
    "lift",
    [
        lambda rule: add_rule("www.example.org", "allow"),
        lambda rule: rules.remove_rules(Rule.objects.all(), by=OPERATOR),
        lambda rule: undo(rule, by=OPERATOR),
    ],
    ids=["allow", "remove the rule", "undo"],
)
def test_owner_hears_once_of_a_granted_appeal(client, make_link, owner, mailed, lift):
    link, _not_appealed = (make_link("www.example.org", by=Actor(owner)) for _ in range(2))
    rule = add_rule("example.org")
    appeal(link)
    assert mailed() == []
    lift(rule)
    [mail] = mailed()
    assert mail.to == ["ada@example.org"]
    assert link.preview_url in mail.body
    assert "appeal was granted" in mail.body
    client.force_login(owner)
    assert "appeal was granted" in client.get(f"/-/links/{link.pk}").text
    decisions.block(only(link), by=OPERATOR)
    assert "appeal was granted" not in client.get(f"/-/links/{link.pk}").text
    assert mailed() == []


def test_each_member_of_a_group_is_mailed_in_their_language(make_link, owner, member, mailed):
    team = Group.objects.create(name="Library")
    member.email, member.language = "de@example.org", "de"
    member.save()
    team.user_set.add(owner, member)
    decisions.block(links := only(link := make_link(by=Actor(owner), group=team)), by=OPERATOR)
    appeal(link, "Private words")
    decisions.reject_appeal(links, by=OPERATOR, reason="Private note")
    bodies = {mail.to[0]: mail.body for mail in mailed()}
    assert "refused an appeal" in bodies["ada@example.org"]
    assert "Einspruch" in bodies["de@example.org"]
    assert "Private" not in str(bodies)


def test_corrected_answer_is_mailed_and_an_undone_one_is_not(make_link, owner, mailed):
    decisions.block(links := only(link := make_link(by=Actor(owner))), by=OPERATOR)
    appeal(link)
    undo(decisions.unblock(links, by=OPERATOR), by=OPERATOR)
    assert mailed() == []
    refusal = decisions.reject_appeal(links, by=OPERATOR)
    assert ["refused an appeal" in mail.body for mail in mailed()] == [True]
    undo(refusal, by=OPERATOR)
    decisions.unblock(links, by=OPERATOR)
    assert ["appeal was granted" in mail.body for mail in mailed()] == [True]


def test_answers_to_old_appeals_are_not_mailed(make_link, owner, mailed):
    decisions.block(links := only(link := make_link(by=Actor(owner))), by=OPERATOR)
    appeal(link)
    decisions.unblock(links, by=OPERATOR)
    link.events.update(at=timezone.now() - timedelta(days=2))
    assert mailed() == []


@pytest.mark.parametrize("verb", ["unblock", "reject-appeal"])
def test_moderators_answer_reaches_the_owner(client, decide, make_link, owner, mailed, verb):
    theirs, anonymous, orphan = make_link(by=Actor(owner)), make_link(by=Actor()), make_link()
    pages = [f"/-/links/{theirs.pk}", issue_manage_url(anonymous)]
    told = {theirs: "mailed to 1 owner", anonymous: "No mail can be sent", orphan: "no owner"}
    for link, confirmation in told.items():
        decisions.block(only(link), by=OPERATOR)
        appeal(link)
        answer = {f"answer-{link.pk}": "We <b>looked</b>."}
        assert confirmation in decide(f"{verb} {link.pk}", reason="Private", **answer).text
    [mail] = mailed()
    assert "We <b>looked</b>." in mail.body
    assert "Private" not in mail.body
    client.force_login(owner)
    for page in pages:
        assert "We &lt;b&gt;looked" in client.get(page).text
