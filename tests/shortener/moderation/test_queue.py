import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

from shortener.clicks.models import DailyClicks
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link, delete_link
from shortener.links.models import AuditEntry, Link, Trace
from shortener.moderation import decisions, queue
from shortener.screening.models import Rule
from tests.shortener.moderation.steps import add_rule, only, report, status, trace

LOOKALIKE = "https://pаypal.com/"


def listed(client, **view):
    return [overview.link.slug for overview in client.get("/admin/", view).context["overviews"]]


def store_trace(link, title):
    hops = [{"url": link.url, "status": 200, "via": "start"}]
    Trace.objects.create(
        link=link, checked_at=timezone.now(), hops=hops, outcome="arrived", title=title
    )


def test_queue_holds_what_needs_a_decision_the_most_urgent_first(moderator, make_link, settings):
    settings.PLAINLINK_CREATE = "review"
    report(make_link(slug="phishing"))
    report(busy := make_link(slug="busy-spam"), "spam")
    DailyClicks.objects.create(link=busy, day=timezone.localdate(), clicks=9)
    report(make_link(slug="spam"), "spam")
    only(make_link(slug="moved")).update(site_changed_at=timezone.now())
    make_link(LOOKALIKE, slug="warned")
    change_link(make_link(slug="edited"), by=OPERATOR, url="example.net")
    make_link(slug="pending", by=Actor())
    make_link(slug="fine")
    delete_link(make_link(LOOKALIKE), by=OPERATOR)
    decisions.block(only(make_link(LOOKALIKE)), by=OPERATOR)
    only(make_link(LOOKALIKE)).update(expires_at=timezone.now())
    assert listed(moderator) == [
        "phishing",
        "busy-spam",
        "spam",
        "moved",
        "warned",
        "edited",
        "pending",
    ]
    assert listed(moderator, show="changed") == ["moved", "edited"]
    assert listed(moderator, show="pending") == ["pending"]


def test_entry_shows_all_that_is_known_as_text(moderator, make_link):
    link = make_link("https://example.net/start")
    make_link(LOOKALIKE + "other")
    trace(link, LOOKALIKE)
    store_trace(link, "<i>Sign in</i>")
    DailyClicks.objects.create(link=link, day=timezone.localdate(), clicks=41)
    report(link, details="<b>Came by SMS</b>")
    report(link)
    page = moderator.get("/admin/", {"show": "reported"}).text
    for fact in (
        *("https://example.net/start", "https://xn--pypal-4ve.com/", "Danger:", "2 × phishing"),
        *("&lt;b&gt;Came by SMS", "&lt;i&gt;Sign in", "41 clicks", "Other links to this site: 1"),
    ):
        assert fact in page
    assert 'href="https://example.net' not in page


def test_entry_says_each_finding_once_for_the_whole_chain(moderator, make_link):
    link = make_link("https://example.net/start")
    trace(link, LOOKALIKE, LOOKALIKE + "next")
    Trace.objects.create(
        link=link,
        checked_at=timezone.now(),
        hops=[{"url": link.url, "status": 302, "via": "start"}],
        known_addresses=[link.url, LOOKALIKE, LOOKALIKE + "next"],
        outcome="unreachable",
    )
    page = moderator.get("/admin/")
    danger = page.context["overviews"][0].assessment.findings[0]
    assert (danger.level, page.text.count(escape(danger.message))) == ("danger", 1)


def test_approved_link_with_a_new_danger_waits_and_no_bulk_action_takes_it_unasked(
    moderator, decide, make_link
):
    link, blocked = (make_link("example.org/?to=https://bad.example/", by=Actor()) for _ in "ab")
    decisions.approve(only(link, blocked), by=OPERATOR)
    add_rule("bad.example")
    decisions.block(only(blocked), by=OPERATOR)
    assert listed(moderator) == listed(moderator, show="warned") == [link.slug]
    assert "Danger found since its approval" in moderator.get("/admin/").text
    assert "Skipped 1" in decide("approve", everything="on").text
    assert "Nothing has changed yet" in decide("block", everything="on").text
    decide(f"approve {link.pk}")
    assert (status(link), listed(moderator)) == ("active", [])


def test_bulk_approval_skips_a_link_that_carries_a_blocked_address(decide, make_link):
    add_rule("bad.example")
    link = make_link("https://example.org/go?to=https://bad.example/")
    assert "https://bad.example/</code>" in decide("approve", everything="on").text
    assert status(link) == "pending"


def test_queue_takes_a_fixed_number_of_queries(moderator, make_link, member):
    counts = []
    moderator.get("/admin/")
    for size in (1, 12):
        for number in range(size):
            report(make_link(f"site{number}.example.org", by=Actor(member)), details="Odd")
        with CaptureQueriesContext(connection) as queries:
            moderator.get("/admin/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("verb", "outcome"),
    [("approve", "active"), ("warn", "warned"), ("block", "blocked")],
)
def test_one_click_decides_and_one_more_takes_it_back(
    moderator, decide, make_link, settings, verb, outcome
):
    settings.PLAINLINK_CREATE = "review"
    report(link := make_link(by=Actor()))
    assert "Undo" in decide(f"{verb} {link.pk}", reason="Looked at it").text
    assert (status(link), listed(moderator)) == (outcome, [])
    entry = AuditEntry.objects.get()
    assert (entry.who, entry.reason, entry.link_count) == ("Moderators", "Looked at it", 1)
    moderator.post(f"/admin/undo/{entry.pk}/")
    assert (status(link), listed(moderator, show="reported")) == ("pending", [link.slug])
    assert "undone already" in moderator.post(f"/admin/undo/{entry.pk}/", follow=True).text


@pytest.mark.parametrize(
    "change",
    [
        lambda link: change_link(link, by=OPERATOR, url="https://gооgle.com/"),
        lambda link: trace(link, "https://gооgle.com/"),
    ],
)
def test_stale_page_approves_nothing_that_changed_since(moderator, decide, make_link, change):
    link = make_link(LOOKALIKE)
    seen_at = moderator.get("/admin/").context["seen_at"]
    change(link)
    assert "changed after the page was loaded" in decide(f"approve {link.pk}", seen_at=seen_at).text
    decide("approve", everything="on", seen_at=seen_at)
    chosen = {"action": "approve", "_selected_action": link.pk, "reason": "", "seen_at": seen_at}
    moderator.post("/admin/shortener/link/", chosen)
    assert status(link) == "warned"


def test_stale_page_settles_no_report_and_blocks_no_link_that_came_since(
    moderator, decide, make_link
):
    report(seen := make_link())
    unseen = make_link()
    seen_at = moderator.get("/admin/").context["seen_at"]
    report(seen)
    report(unseen)
    decide(f"approve {seen.pk}", seen_at=seen_at)
    decide("block", everything="on", seen_at=seen_at)
    assert set(queue.waiting()) == {seen, unseen}


def test_new_danger_ends_an_approval(make_link):
    link = make_link(LOOKALIKE)
    decisions.approve(only(link), by=OPERATOR)
    trace(link)
    assert status(link) == "active"
    trace(link, "https://gооgle.com/")
    assert status(link) == "warned"


def test_bulk_approval_skips_passwords_and_nothing_approves_a_broken_link(decide, make_link):
    secret, broken = make_link(), make_link()
    only(secret).update(review_reason="password")
    only(broken).update(review_reason="repair", url="")
    assert "Skipped 2" in decide("approve", everything="on").text
    decide("warn", chosen=[secret.pk, broken.pk])
    assert status(secret) == status(broken) == "pending"
    decide(f"approve {secret.pk}")
    decide(f"approve {broken.pk}")
    assert (status(secret), status(broken)) == ("active", "pending")


def test_groups_by_final_site_or_title_are_decided_as_one(moderator, decide, make_link):
    links = [make_link(f"https://example{number}.org/") for number in range(3)]
    for link, title in zip(links, ["Sign in", "Sign in", "Recipes"], strict=True):
        trace(link, "https://www.example.net/")
        store_trace(link, title)
        report(link)

    def groups(by):
        return [
            (g["heading"], g["size"])
            for g in moderator.get("/admin/", {"by": by}).context["groups"]
        ]

    assert groups("site") == [("example.net", 3)]
    assert groups("title") == [("Sign in", 2), ("Recipes", 1)]
    assert listed(moderator, by="title", only="Recipes") == [links[2].slug]
    decide("block Sign in", "?by=title")
    assert [*map(status, links)] == ["blocked", "blocked", "active"]


def test_site_block_aims_at_the_final_site_and_spares_shared_hosts(moderator, decide, make_link):
    wrapped = make_link("https://www.google.com/url?q=https://www.example.org/")
    shared = make_link("https://docs.google.com/forms/x")
    assert "/rule/add/" in decide(f"block-site {shared.pk}").redirect_chain[0][0]
    shown = decide("block-site", chosen=[wrapped.pk, shared.pk]).context
    assert (shown["targets"], shown["spared"]) == (["example.org"], ["docs.google.com"])
    assert (shown["forecast"].blocked, Rule.objects.count()) == (1, 0)
    moderator.post("/admin/block-sites/", {"targets": "example.org co.uk"})
    assert [rule.target for rule in Rule.objects.all()] == ["example.org"]


def test_moderator_can_force_a_trace(decide, make_link):
    link = make_link(may_trace=False)
    decide(f"trace {link.pk}")
    link.refresh_from_db()
    assert link.may_trace
    assert link.trace_due_at <= timezone.now()


def test_unblock_says_when_a_rule_still_blocks(decide, make_link):
    link = make_link()
    add_rule("example.org")
    assert "still blocks 1" in decide(f"unblock {link.pk}").text


@pytest.mark.parametrize(
    "fields",
    [
        {"do": "explode 1"},
        {"do": "block x"},
        {"do": "block " + "9" * 30},
        {"do": "block"},
        {"do": "block 1", "seen_at": "soon"},
        {"do": "block 1", "reason": "x" * 600},
        {"do": "block-site 0", "next": "//elsewhere.example/"},
        {"do": "block", "view": "?by=title", "chosen": "\0"},
    ],
)
def test_bad_decision_gets_a_message_and_changes_nothing(decide, make_link, fields):
    report(make_link())
    answer = decide(**fields)
    assert answer.redirect_chain == [("/admin/", 302)]
    assert len(answer.context["messages"]) == 1
    assert not Link.objects.exclude(blocked_at=None)


def test_site_block_spares_a_host_that_no_rule_can_name(decide, make_link):
    odd, plain = make_link("https://www.google.com/url?q=https://a!b.example/"), make_link()
    shown = decide("block-site", chosen=[odd.pk, plain.pk])
    assert shown.context["targets"] == ["example.org"]
    assert "no rule can name them: a!b.example" in shown.text
    assert "Block the link itself" in decide(f"block-site {odd.pk}").text
