"""Tags, expiry, export and QR codes for the ticked links, or for all that match the filter."""

import csv
import io
import zipfile
from datetime import UTC, datetime

import pytest
import zxingcpp
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from shortener.identity.actors import Actor
from shortener.links.change import delete_link
from shortener.links.create import name_link
from shortener.links.domains.known import note_change
from shortener.links.domains.models import Domain
from shortener.links.models import Link, LinkEvent, Tag
from shortener.links.pages import qr
from tests.support.members import new_member

ALL = {"which": "all"}
NOON = {"expires_at": "2090-07-01T12:00", "time_zone": "Europe/Vienna"}


@pytest.fixture
def mine(make_link, member):
    return lambda slug="", **options: make_link(by=Actor(member), slug=slug, **options)


def act(client, action, query="", **fields):
    fields |= {"action": action, "confirmed": "yes"}
    return client.post(f"/-/links/selected?{query}", fields, follow=True).text


def tags(link):
    return [tag.name for tag in link.tags.all()]


def archive(client, **fields):
    answer = client.post("/-/links/selected/qr", ALL | {"kind": "svg", "correction": "M"} | fields)
    files = zipfile.ZipFile(io.BytesIO(answer.content))
    return files, list(csv.DictReader(io.StringIO(files.read("links.csv").decode("utf-8-sig"))))


def test_adding_a_tag_says_what_it_skipped_and_records_events(signed_in, mine):
    plain, tagged, full = mine(tags=["a"]), mine(tags=["Print"]), mine(tags=map(str, range(50)))
    assert (
        "1 link was changed. 1 link needed no change. 1 link was skipped, because it has no room"
    ) in act(signed_in, "add-tag", tag="print", **ALL)
    assert (tags(plain), tags(tagged), len(tags(full))) == (["a", "print"], ["Print"], 50)
    event = LinkEvent.objects.get(action="edit")
    assert (event.link, event.changes) == (plain, {"tags": [["a"], ["a", "print"]]})


def test_only_ticked_links_of_ones_own_are_changed(signed_in, mine, make_link):
    ticked, unticked = mine(tags=["a", "Print"]), mine(tags=["print"])
    foreign = make_link(by=Actor(new_member("other")), tags=["print"])
    act(signed_in, "remove-tag", tag="print", link=[ticked.pk, foreign.pk])
    assert (tags(ticked), tags(unticked), tags(foreign)) == (["a"], ["print"], ["print"])


def test_delete_button_takes_the_ticked_links_whatever_else_is_chosen(signed_in, mine):
    ticked, kept = mine(), mine()
    act(signed_in, "delete", link=[ticked.pk], **ALL)
    assert Link.objects.get(deleted_at=None) == kept


def test_expiry_is_set_for_the_filter_and_removed_only_on_request(signed_in, mine):
    poster, other = mine(tags=["print"]), mine()
    act(signed_in, "expiry", "tag=print", **ALL, **NOON)
    assert "Either enter a time" in act(signed_in, "expiry", **ALL)
    assert "in the past" in act(signed_in, "expiry", expires_at="2001-01-01T00:00", **ALL)
    poster.refresh_from_db()
    assert poster.expires_at == datetime(2090, 7, 1, 10, tzinfo=UTC)
    assert (poster.expiry_zone, Link.objects.get(expires_at=None)) == ("Europe/Vienna", other)
    assert "1 link was changed. 1 link needed no" in act(signed_in, "expiry", never="on", **ALL)
    assert Link.objects.filter(expires_at=None).count() == 2


def test_expiry_skips_a_link_that_starts_later(signed_in, mine):
    late, _other = mine(starts_at=datetime(2091, 1, 1, tzinfo=UTC)), mine()
    said = act(signed_in, "expiry", **ALL, **NOON)
    assert "1 link was changed. 1 link was skipped, because it would expire before" in said
    assert Link.objects.get(expires_at=None) == late


def test_nothing_changes_for_deleted_links_a_stale_count_or_a_suspended_member(
    signed_in, mine, member
):
    delete_link(mine(), by=Actor(member))
    mine()
    assert "because it is deleted" in act(signed_in, "add-tag", "status=deleted", tag="a", **ALL)
    assert "number of links has changed" in act(signed_in, "add-tag", tag="a", count=5, **ALL)
    member.suspended_at = timezone.now()
    member.save()
    assert "cannot create or change" in act(signed_in, "add-tag", tag="a", **ALL)
    assert not Tag.objects.exists()


@pytest.mark.parametrize("action", ["add-tag", "remove-tag", "expiry"])
def test_queries_do_not_grow_with_the_selection(signed_in, mine, action):
    def queries(count):
        fields = {"link": [mine(tags=["old"]).pk for _each in range(count)], "confirmed": "yes"}
        fields |= NOON | {"action": action, "tag": "new" if action == "add-tag" else "old"}
        with CaptureQueriesContext(connection) as seen:
            signed_in.post("/-/links/selected", fields)
        return len(seen)

    queries(1)
    assert queries(2) == queries(9)
    assert LinkEvent.objects.filter(action="edit").count() == 12


def test_export_holds_just_the_selection(signed_in, mine):
    mine("poster", tags=["print"])
    mine("other")
    answer = signed_in.post("/-/links/selected/export?tag=print", ALL)
    rows = csv.DictReader(io.StringIO(b"".join(answer.streaming_content).decode()))
    assert [row["slug"] for row in rows] == ["poster"]


def test_codes_scan_as_the_sheet_says_at_the_chosen_level(signed_in, mine):
    link = mine("menü", title="=1+1")
    files, [row] = archive(signed_in, kind="png", correction="Q")
    code = zxingcpp.read_barcode(Image.open(files.open(row["file"])).convert("L"))
    assert (code.text, code.ec_level) == (link.short_url, "Q")
    assert (row["short_url"], row["title"]) == (link.short_url, "'=1+1")


def test_file_names_are_safe_and_distinct(signed_in, mine):
    Domain.objects.create(host="b.example", address="https://b.example")
    note_change()
    mine("a", domain="b.example")
    # An import can bring any of these.
    for slug in ("a/b", "a.b", "A-B", "a_b_2", "b-example-a", "../x", "con", "😀" * 190):
        name_link(link := mine(), slug)
        link.claim = None
        link.save()
    files, rows = archive(signed_in, correction="H")
    names = ["b-example-a", "a-b", "a-b_2", "A-B_3", "a-b-2", "b-example-a_2", "x", "con_1", "link"]
    assert files.namelist() == [*(f"{name}.svg" for name in names), "links.csv"]
    assert [row["error_correction"] for row in rows] == ["H"] * 8 + ["M"]


def test_each_format_has_its_limit_of_codes(signed_in, mine, monkeypatch):
    monkeypatch.setattr(qr, "MAX_CODES_AT_ONCE", {"svg": 2, "png": 1})
    mine(), mine()
    page = signed_in.get("/-/links/selected?action=qr&which=all").text
    assert "PNG is offered for up to 1 links" in page
    assert 'value="png"' not in page
    assert len(archive(signed_in)[1]) == 2
    png = ALL | {"kind": "png", "correction": "M"}
    assert signed_in.post("/-/links/selected/qr", png).status_code == 422
    mine()
    assert "at most 2 QR codes" in act(signed_in, "qr", **ALL)


@pytest.mark.parametrize("action", ["add-tag", "expiry", "hand-over", "delete"])
def test_address_that_claims_to_be_confirmed_only_asks(signed_in, mine, action):
    link, heir = mine(tags=["print"]), new_member("heir")
    sent = {"action": action, "link": link.pk, "confirmed": "yes", "owner": heir.username}
    before = LinkEvent.objects.count()
    page = signed_in.get("/-/links/selected", sent | NOON | {"tag": "print"}).text
    assert 'action="/-/links/selected?tag=print"' in page
    assert LinkEvent.objects.count() == before


def test_whole_filtered_list_is_handed_over(signed_in, mine):
    poster, _other, heir = mine(tags=["print"]), mine(), new_member("heir")
    act(signed_in, "hand-over", "tag=print", owner="heir", **ALL)
    assert heir.links.get() == poster
