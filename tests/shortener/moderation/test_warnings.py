"""Which links show a warning first, and what lifts it."""

import pytest

from shortener.core.refusals import Refusal
from shortener.fetcher import Download
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.moderation import decisions, queue, rules
from shortener.moderation.targets import rule_for
from shortener.moderation.undo import undo
from shortener.screening.models import Rule
from tests.shortener.moderation.steps import add_rule, is_refused, only, status
from tests.shortener.preview.test_assessment import carrying, traced, wrapped

pytestmark = pytest.mark.django_db

IMITATION = "https://paypal-login.com/"
PROGRAM = Download("setup.exe", "application/octet-stream")


@pytest.mark.parametrize("place", ["destination", "wrapper", "hop"])
@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("paypal-login.com", "imitated-brand"),
        ("mircosoft.com", "imitated-brand"),
        ("paypal.com.secure-login.example.net", "misleading-subdomain"),
    ],
)
def test_imitated_name_anywhere_in_the_chain_warns(make_link, member, client, host, code, place):
    address = f"https://{host}/"
    first = {"destination": address, "wrapper": wrapped(address), "hop": "https://example.org/"}
    link = make_link(first[place], by=Actor(member))
    if place == "hop":
        traced(link, address)
    page = client.get(link.short_url)
    assert (page.status_code, list(queue.waiting("warned"))) == (200, [link])
    assert f'data-code="{code}"' in page.text
    decisions.approve(only(link), by=OPERATOR)
    assert client.get(link.short_url).status_code == 302


def test_creator_is_told_the_cause_and_how_the_warning_is_lifted(client):
    result = client.post("/", {"url": "https://example.org/"}, follow=True)
    link = traced(Link.objects.get(), download=PROGRAM)
    pages = [result.redirect_chain[-1][0], result.context["manage_url"]]
    for text in (client.get(page).text for page in pages):
        assert "warning ends once a moderator approves it" in text
        assert 'data-code="executable-download"' in text
    decisions.approve(only(link), by=OPERATOR, warn=True)
    assert "only a moderator can lift the warning" in client.get(pages[1]).text


def test_imitation_that_is_only_carried_does_not_warn(make_link):
    assert make_link(carrying(IMITATION)).status == "active"


def test_allow_rule_lifts_the_warning_while_it_stands(make_link):
    old, other = make_link(wrapped(IMITATION)), make_link("https://mircosoft.com/")
    add_rule("*", "allow")
    add_rule("google.com", "allow")
    assert status(old) == "warned"
    assert rules.forecast([rule_for("paypal-login.com", "allow")]).unwarned == 1
    entry = add_rule("paypal-login.com", "allow")
    new = make_link(IMITATION)
    assert [status(link) for link in (old, new, other)] == ["active", "active", "warned"]
    undo(entry, by=OPERATOR)
    assert [status(link) for link in (old, new)] == ["warned", "warned"]


def test_approval_and_allow_rule_each_outlast_the_other(make_link):
    kept, undone = make_link(IMITATION), make_link(IMITATION)
    decisions.approve(only(kept), by=OPERATOR)
    approval = decisions.approve(only(undone), by=OPERATOR)
    add_rule("paypal-login.com", "allow")
    undo(approval, by=OPERATOR)
    assert status(undone) == "active"
    rules.remove_rules(Rule.objects.all(), by=OPERATOR)
    assert (status(kept), status(undone)) == ("active", "warned")


def test_program_warns_only_behind_an_anonymous_link(make_link, member):
    for by, expected in ((Actor(), "warned"), (Actor(member), "active")):
        links = [
            make_link("https://example.org/setup.exe", by=by),
            make_link(wrapped("https://example.org/setup.exe"), by=by),
            traced(make_link(by=by), "https://example.org/setup.exe"),
            traced(make_link(by=by), download=PROGRAM),
        ]
        assert [link.status for link in links] == [expected] * 4
    entry = add_rule("example.org", "allow")
    assert (entry.link_count, queue.waiting().count()) == (4, 0)
    assert undo(entry, by=OPERATOR).link_count == queue.waiting("warned").count() == 4


def test_failed_trace_keeps_a_program_and_the_page_still_names_it(make_link, client):
    link = traced(make_link(by=Actor()), download=PROGRAM)
    for _trace in range(2):
        assert traced(link, obstacle="server-error").status == "warned"
    assert "file that can run as a program" in client.get(link.short_url).text
    assert traced(link, download=Download("menu.pdf", "application/pdf")).status == "active"


def test_member_who_claims_a_link_may_point_it_at_a_program(make_link, member):
    link = make_link(by=Actor())
    Link.objects.update(owner=member)
    assert change_link(link, by=Actor(member), url="example.org/setup.exe").status == "active"


def test_link_that_carries_a_newly_blocked_address_warns_while_the_block_lasts(make_link, client):
    carrier = carrying("https://www.bad.example/a")
    add_rule("example.com", "review")
    approved, by_hop = make_link(carrier), traced(make_link(), carrier.replace(".com", ".net", 1))
    decisions.approve(only(approved), by=OPERATOR)
    links = [approved, by_hop, make_link("https://bad.example/")]
    forecast = rules.forecast([rule_for("bad.example", "block")])
    assert (forecast.blocked, forecast.warned, forecast.freed) == (1, 2, 0)

    entry = add_rule("bad.example")
    assert [status(link) for link in links] == ["warned", "warned", "blocked"]
    assert set(queue.waiting("warned")) == {approved, by_hop}
    assert "carries an address that this service blocks" in client.get(approved.short_url).text
    undo(entry, by=OPERATOR)
    assert [status(link) for link in links] == ["active"] * 3


def test_editing_away_and_back_sheds_no_traced_danger(make_link):
    link = traced(make_link("https://example.org/a"), IMITATION)
    assert change_link(link, by=OPERATOR, url="example.net").status == "active"
    change_link(link, by=OPERATOR, may_trace=False)
    assert change_link(link, by=OPERATOR, url="www.example.org/a?b").status == "warned"
    change_link(link, by=OPERATOR, may_trace=True)
    with pytest.raises(Refusal, match="keep checking"):
        change_link(link, by=OPERATOR, may_trace=False)
    assert traced(link, obstacle="server-error").status == "warned"
    assert traced(link).status == "active"


def test_rules_see_both_destinations_of_a_wrapper(make_link):
    both = "https://www.google.com/url?q=https://good.example/&url=https://{}/".format
    swapped = "https://www.google.com/url?url=https://good.example/&q=https://bad.example/"
    old = [make_link(both("bad.example")), make_link(swapped)]
    assert make_link(both("paypal-login.com")).status == "warned"
    for site in ("google.com", "good.example"):
        add_rule(site, "allow")
    add_rule("*")
    assert [status(link) for link in old] == ["blocked", "blocked"]
    assert is_refused(both("bad.example"))
    assert not is_refused(both("good.example"))


@pytest.mark.parametrize(
    ("query", "is_covered"),
    [("b=2&a=1", True), ("x&a=1&y&b=22", True), ("a=11&b=2", False), ("b=2", False)],
)
def test_order_of_parameters_does_not_evade_a_prefix_rule(make_link, query, is_covered):
    old = make_link(f"https://example.org/view?{query}")
    add_rule("example.org/view?a=1&b=2")
    assert (status(old) == "blocked", is_refused(old.url)) == (is_covered, is_covered)
    assert not is_refused(f"https://example.org/other?{query}")


def test_parameter_put_in_front_does_not_borrow_an_allow_rule():
    add_rule("example.org")
    add_rule("example.org/view?id=1", "allow")
    assert not is_refused("https://example.org/view?id=1")
    assert is_refused("https://example.org/view?id=666&id=1")
