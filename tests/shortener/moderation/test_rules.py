import threading
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR
from shortener.links.change import change_link
from shortener.links.create import name_link, store_links
from shortener.links.destinations import point_at
from shortener.links.models import Change, Link
from shortener.links.writing import writing_links
from shortener.moderation import decisions, rules
from shortener.moderation.targets import caution, rule_for, site_target
from shortener.moderation.undo import undo
from shortener.screening.models import Rule
from shortener.screening.rulebook import block_notice
from tests.shortener.moderation.steps import add_rule, is_refused, only, status, trace
from tests.support.waiting import eventually
from urlcore import parse

pytestmark = pytest.mark.django_db

WRAPPED = "https://www.google.com/url?q=https%3A%2F%2Fexample.org%2Fbad"
EVASIONS = [
    ("example.org", "https://EXAMPLE.Org/"),
    ("EXAMPLE.org.", "https://example.org/"),
    ("example.org", "https://example.org./"),
    ("*.example.org", "http://deep.sub.example.org:8080/x"),
    ("example.org", "https://ｅｘａｍｐｌｅ。org/"),
    ("example.org", "https://%65xample%2Eorg/"),
    ("müller.de", "https://xn--mller-kva.de/"),
    ("xn--mller-kva.de", "https://www.MÜLLER.de/"),
    ("example.org", WRAPPED),
    (
        "example.org",
        f"https://eur01.safelinks.protection.outlook.com/?url={WRAPPED.replace('%', '%25')}",
    ),
    ("example.org/bad", WRAPPED),
    ("https://example.org/bad", "http://www.example.org.:81/%62a%64/x?y#z"),
    ("example.org/bad", "https://example.org/good/%2e%2e//bad"),
    ("example.org/grüße", "https://example.org/gr%c3%bc%c3%9fe"),
    ("example.org/view?id=7", "https://example.org/view?%69d=7&more"),
    ("example.org:80/files/", "http://example.org:80/files/a"),
    ("http://example.org:443/files/", "https://example.org/files/a"),
    ("93.184.216.34", "http://1572395042/"),
    ("0x5db8d822", "http://93.184.216.34/"),
    ("93.184.216.0/24", "http://0x5d.0270.0xd8.34/"),
    ("93.184.208.0/20", "http://[::ffff:93.184.216.34]/"),
    ("93.184.216.0/24", "http://[64:ff9b::5db8:d822]/"),
    ("93.184.216.0/24", "http://[2002:5db8:d822::1]/"),
    ("::ffff:93.184.216.0/120", "http://93.184.216.34/"),
    ("2606:2800::/33", "http://[2606:2800:220:1:0:0:0:1]/"),
]


@pytest.mark.parametrize(("target", "address"), EVASIONS)
def test_no_spelling_evades_a_rule_for_old_new_or_edited_links(make_link, target, address):
    old, other = make_link(address), make_link("https://example.net/")
    entry = add_rule(target)
    assert (status(old), status(other), entry.link_count) == ("blocked", "active", 1)
    for attempt in (make_link, lambda url: change_link(other, by=OPERATOR, url=url)):
        with pytest.raises(Refusal) as caught:
            attempt(address)
        assert (caught.value.code, caught.value.status) == ("blocked-destination", 422)
    assert Link.objects.count() == 2


@pytest.mark.parametrize(
    ("target", "address"),
    [
        ("example.org", "https://notexample.org/"),
        ("example.org", "https://example.org.example.net/"),
        ("example.org", "https://example.net/example.org?to=example.org"),
        ("sub.example.org", "https://example.org/"),
        ("a_b.example.org", "https://axb.example.org/"),
        ("example.org/bad", "https://example.org/good#/bad"),
        ("example.org/bad", "https://other.example.org/bad"),
        ("example.org/bad/", "https://example.org/badge"),
        ("example.org:8080/", "https://example.org/"),
        ("93.184.208.0/21", "http://93.184.216.34/"),
        ("93.184.216.3", "http://93.184.216.34/"),
    ],
)
def test_rule_spares_its_neighbours(make_link, target, address):
    old = make_link(address)
    add_rule(target)
    assert status(old) == make_link(address).status != "blocked"


@pytest.mark.parametrize(
    "text",
    ["", "^evil.*$", "ev*l.com", "(a|b).com", "a.com b.com", "a..com", "1.2.3.4/33", "a.com/*"]
    + ["user@example.org", "a\0.com", "a.com/" + "x" * 2000, "a.com/" + "ü" * 900],
)
def test_what_cannot_be_a_rule_is_refused(text):
    with pytest.raises(Refusal) as caught:
        rule_for(text, "block")
    assert caught.value.field == "target"


def test_traced_hop_is_judged_by_old_and_new_rules(make_link):
    first, second = make_link("https://example.net/1"), make_link("https://example.net/2")
    trace(first, "https://EXAMPLE.org./landing", "https://example.com/")
    add_rule("example.org")
    trace(second, "http://[not an address", WRAPPED)
    assert status(first) == status(second) == "blocked"
    assert (first.final_site, second.final_site) == ("example.com", "example.org")


def test_removing_a_rule_restores_only_what_it_alone_blocked(make_link):
    alone, by_hand = make_link("example.org/a"), make_link("example.org/b")
    by_another = make_link("sub.example.org")
    add_rule("example.org")
    add_rule("sub.example.org")
    decisions.block(only(by_hand), by=OPERATOR)
    rules.remove_rules(Rule.objects.filter(target="example.org"), by=OPERATOR)
    assert [*map(status, (alone, by_hand, by_another))] == ["active", "blocked", "blocked"]


def test_most_specific_rule_wins(db):
    add_rule("example.org")
    add_rule("good.example.org", "allow")
    add_rule("good.example.org/upload/")
    assert is_refused("https://example.org/")
    assert not is_refused("https://a.good.example.org/upload/")
    assert is_refused("https://good.example.org/upload/x")


def test_allowing_a_wrapper_does_not_excuse_what_it_holds(db):
    add_rule("example.org")
    add_rule("google.com", "allow")
    assert is_refused(WRAPPED)


def test_allow_only_mode_admits_own_sites_alone(make_link):
    own, foreign = make_link("www.example.edu/a"), make_link("example.org")
    add_rule("example.edu", "allow")
    entry = add_rule("*")
    assert (status(own), status(foreign)) == ("active", "blocked")
    with pytest.raises(Refusal, match="only shortens links to sites"):
        make_link("notexample.edu")
    assert block_notice([parse("https://example.org/")]) is None
    undo(entry, by=OPERATOR)
    assert status(foreign) == "active"


def test_review_rule_holds_links_until_they_are_approved(make_link):
    old = make_link("example.org/old")
    add_rule("example.org", "review")
    new = make_link("example.org/new")
    assert status(old) == status(new) == "pending"
    decisions.approve(only(new), by=OPERATOR)
    assert (status(old), status(new)) == ("pending", "active")


def test_edit_does_not_lift_the_block_of_a_rule(make_link):
    first, second = make_link("example.org/1"), make_link("example.org/2")
    entry = add_rule("example.org")
    for link in (first, second):
        change_link(link, by=OPERATOR, url="example.net/a")
        change_link(link, by=OPERATOR, url="example.net/b")
        trace(link)
    decisions.unblock(only(second), by=OPERATOR)
    assert (status(first), status(second)) == ("blocked", "active")
    undo(entry, by=OPERATOR)
    add_rule("example.org")
    assert status(first) == "active"


def test_undo_brings_back_the_rule_that_was_replaced_or_removed(make_link):
    link = make_link()
    add_rule("example.org", "review")
    undo(add_rule("example.org"), by=OPERATOR)
    assert status(link) == "pending"
    undo(rules.remove_rules(Rule.objects.all(), by=OPERATOR), by=OPERATOR)
    assert (status(link), str(Rule.objects.get())) == ("pending", "review example.org")


def prepared(slug, address):
    link = Link()
    name_link(link, slug)
    point_at(link, parse(address))
    return link


def store(links):
    with writing_links(OPERATOR, "create") as writer:
        store_links(writer, links)


def test_site_block_takes_as_many_queries_for_many_links_as_for_two(db):
    counts = []
    for site, size in (("few.example.org", 2), ("many.example.org", 1200)):
        store([prepared(f"{site}{n}", f"https://h{n}.{site}/") for n in range(size)])
        with CaptureQueriesContext(connection) as queries:
            assert add_rule(site).link_count == size
        counts.append(len(queries))
    assert counts[0] == counts[1]
    announced = Change.objects.values_list("slug", flat=True)
    assert sorted(announced) == ["", "few.example.org0", "few.example.org1"]


def test_rule_catches_a_link_whose_creation_it_races(transactional_db):
    started = threading.Event()

    def block():
        started.set()
        try:
            add_rule("example.org")
        finally:
            connection.close()

    def is_waiting():
        if connection.vendor == "sqlite":
            return started.is_set()
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    with ThreadPoolExecutor() as pool, transaction.atomic():
        store([link := prepared("racer", "https://example.org/")])
        blocking = pool.submit(block)
        eventually(lambda: blocking.done() or is_waiting())
    blocking.result()
    assert status(link) == "blocked"


def test_notice_for_expand_names_the_blocked_site_inside_a_wrapper(db):
    add_rule("example.org")
    add_rule("example.net", "review")
    assert "example.org" in block_notice([parse("https://example.net/"), parse(WRAPPED)])
    assert block_notice([parse("https://example.net/"), parse("mailto:a@example.com")]) is None


@pytest.mark.parametrize(
    ("address", "target", "is_wide"),
    [
        ("https://a.b.example.co.uk/", "example.co.uk", False),
        ("https://www.evil.github.io/", "evil.github.io", False),
        ("https://evil.weebly.com/", "evil.weebly.com", False),
        ("https://docs.google.com/forms/x", "docs.google.com", True),
        ("https://github.io/", "github.io", True),
        ("http://93.184.216.34/", "93.184.216.34", False),
    ],
)
def test_whole_site_means_one_owner_or_is_questioned(address, target, is_wide):
    assert site_target(parse(address)) == target
    assert bool(caution(rule_for(target, "block"))) is is_wide


def test_admin_shows_the_hits_before_it_saves(moderator, make_link):
    links = [make_link(), make_link()]
    fields = {"target": "Example.org", "action": "block", "save": ""}
    assert "2 existing links" in moderator.post("/admin/shortener/rule/add/", fields).text
    assert not Rule.objects.exists()
    moderator.post("/admin/shortener/rule/add/", fields | {"shown": "block example.org"})
    assert {*map(status, links)} == {"blocked"}
    moderator.post(f"/admin/shortener/rule/{Rule.objects.get().pk}/delete/", {"post": "yes"})
    assert {*map(status, links)} == {"active"}


def test_admin_asks_twice_for_a_public_suffix(moderator):
    fields = {"target": "co.uk", "action": "block", "save": "", "shown": "block co.uk"}
    assert "public suffix" in moderator.post("/admin/shortener/rule/add/", fields).text
    assert not Rule.objects.exists()
    moderator.post("/admin/shortener/rule/add/", fields | {"sure": "on"})
    assert is_refused("https://example.co.uk/")


def test_commands_block_and_unblock_a_domain(make_link):
    link, output = make_link("www.müller.de"), StringIO()
    call_command("block", "--domain", "müller.de", "--dry-run", stdout=output)
    assert (status(link), output.getvalue().split()[-1]) == ("active", "1")
    call_command("block", "--domain", "müller.de", stdout=output)
    assert status(link) == "blocked"
    call_command("unblock", "--domain", "XN--MLLER-KVA.de.", stdout=output)
    assert status(link) == "active"
    with pytest.raises(CommandError, match="There is no rule"):
        call_command("unblock", "--domain", "müller.de")
    with pytest.raises(CommandError, match="public suffix"):
        call_command("block", "--domain", "de", stdout=output)
    call_command("block", "--domain", "de", "--yes", stdout=output)
    assert status(link) == "blocked"


def test_review_rule_does_not_count_the_approved_links_that_it_spares(make_link):
    approved, other = make_link(), make_link()
    decisions.approve(only(approved), by=OPERATOR)
    forecast = rules.forecast([rule_for("example.org", "review")])
    assert (forecast.total, forecast.sample) == (1, [other])
    assert add_rule("example.org", "review").link_count == 1
    assert add_rule("example.org").link_count == 2
    forecast = rules.forecast([rule_for("example.org", "review")])
    assert (forecast.reviewed, forecast.freed) == (1, 1)


@pytest.mark.parametrize(
    ("standing", "expected"),
    [
        (["review www.example.org", "block example.org"], "blocked"),
        (["review example.org/a", "block www.example.org", "allow example.org"], "blocked"),
        (["review example.org/a", "allow www.example.org", "block example.org"], "pending"),
        (["allow example.org/a", "review www.example.org", "block example.org"], "active"),
        (["review example.org", "block *"], "pending"),
        (["block example.org", "review *"], "blocked"),
    ],
)
def test_only_an_allow_rule_overrides_a_wider_rule(make_link, standing, expected):
    link = make_link("https://www.example.org/a")
    for rule in standing:
        add_rule(*reversed(rule.split()))
    assert status(link) == expected


@pytest.mark.parametrize("text", ["https://www.example.org/#/phish", "example.org/app#x"])
def test_rule_with_a_fragment_is_refused_rather_than_widened(text):
    with pytest.raises(Refusal, match="would cover more"):
        rule_for(text, "block")
