"""Each text and flag in the table of options works everywhere, with no code of its own."""

import pytest
from django.utils.html import escape

from shortener.api.link_schemas import LinkOptions, LinkOut
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.change import change_link
from shortener.links.models import Link
from shortener.links.options import EXPORTED, OPTIONS, Options
from shortener.transfer.reading.records import Record
from shortener.transfer.reading.rows import rows_in
from tests.shortener.transfer.conftest import exported, exportlinks
from tests.shortener.transfer.conftest import importlinks as importlinks
from tests.shortener.transfer.test_members_sheets import create as upload
from tests.shortener.webhooks.conftest import Receiver
from tests.support.members import new_member

URL = "https://example.org/page"
PLAIN = [each for each in OPTIONS if each.kind in ("text", "flag") and each.name != "reserved"]


def each_of(options):
    return pytest.mark.parametrize("option", options, ids=lambda option: option.name)


def chosen(option):
    """A value that is not the default."""
    return "Zq <words>" if option.kind == "text" else not option.default


def as_posted(option):
    return {option.opposite or option.name: chosen(option) if option.kind == "text" else "on"}


def stored(option):
    return getattr(Link.objects.get(), option.name)


def test_the_typed_classes_and_the_model_agree_with_the_table():
    names = {option.name for option in OPTIONS}
    assert set(Options.__annotations__) == names
    assert set(LinkOptions.model_fields) == names | {"group"}
    assert names & set(LinkOut.model_fields) == {option.name for option in EXPORTED}
    for option in PLAIN:
        assert getattr(Link(), option.name) == option.default
        assert LinkOut.model_fields[option.name].default == option.default
        assert LinkOptions.model_fields[option.name].default in (None, option.default)


@each_of(PLAIN)
def test_the_forms_set_show_and_clear_an_option(option, signed_in):
    signed_in.post("/", {"url": URL} | as_posted(option))
    assert stored(option) == chosen(option)
    page = f"/-/links/{Link.objects.get().pk}"
    assert signed_in.get(page).context["form"][option.opposite or option.name].value()
    signed_in.post(page, {"url": URL})
    assert stored(option) == option.default
    if option.recorded:
        line = option.sentences[option.default] if option.kind == "flag" else chosen(option)
        assert escape(str(line)) in signed_in.get(page).text


@each_of(PLAIN)
def test_the_api_sets_and_changes_an_option_and_the_change_is_reported(option, api, web):
    made = api("post", "links", {"url": URL, "slug": "news", option.name: chosen(option)}).json()
    assert made[option.name] == chosen(option)
    assert (option.name in api("get", "links/news", user=None).json()) == option.public
    receiver = Receiver(web)
    cleared = api(
        "patch", "links/news", {option.name: None if option.kind == "text" else option.default}
    )
    assert cleared.json()[option.name] == option.default
    if option.recorded:
        change = {"field": option.name, "old": chosen(option), "new": option.default}
        assert api("get", "history/news").json()["items"][0]["changes"] == [change]
        assert receiver.news()[0]["data"]["links"][0]["changed"] == [option.name]


@each_of([option for option in PLAIN if option.members_only])
def test_someone_without_an_account_cannot_set_an_option_for_members(option, api, client):
    assert (
        api("post", "links", {"url": URL, option.name: chosen(option)}, user=None).status_code
        == 401
    )
    client.post("/", {"url": URL} | as_posted(option))
    assert stored(option) == option.default


def test_the_refusal_names_the_option_for_members(make_link):
    with pytest.raises(Refusal, match="Only members can use the option “Message after expiry”"):
        make_link(by=Actor(), ended_message="Over")


@each_of([option for option in PLAIN if option.kind == "text"])
def test_a_text_is_one_line_of_limited_length(option, make_link, owner):
    link = make_link(by=owner, **{option.name: " two\nlines "})
    assert stored(option) == "two lines"
    with pytest.raises(Refusal, match=f"the limit is {option.max_length}"):
        change_link(link, by=owner, **{option.name: "x" * (option.max_length + 1)})


@each_of([option for option in PLAIN if option.in_admin])
def test_the_admin_sets_an_option(option, client, db):
    client.force_login(new_member("root", is_staff=True, is_superuser=True))
    values = {each.name: each.default for each in PLAIN} | {option.name: chosen(option)}
    client.post("/admin/shortener/link/add/", {"url": URL} | values)
    assert stored(option) == chosen(option)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@each_of([option for option in PLAIN if option.exported])
def test_an_option_survives_export_and_import(option, format, make_link, importlinks):
    make_link(slug="zq-here", **{option.name: chosen(option)})
    assert importlinks(exportlinks(format).replace("zq-here", "zq-there")).status == 0
    assert exported()["zq-there"][option.name] == chosen(option)


@each_of([option for option in PLAIN if option.exported])
def test_a_later_import_updates_an_option(option, importlinks):
    for value in (chosen(option), option.default):
        importlinks([{"slug": "news", "url": URL, option.name: value}], "--update")
        assert stored(option) == value


@each_of([option for option in PLAIN if option.in_sheets])
def test_a_sheet_sets_an_option(option, signed_in):
    upload(signed_in, f"url,{option.name}\n{URL},{chosen(option)}\n")
    assert stored(option) == chosen(option)


def test_a_new_option_leaves_the_stored_fingerprints_of_imported_rows_valid():
    cells = {option.name: "" for option in EXPORTED} | {"slug": "news", "url": URL}
    [row] = rows_in(Record("line 2", cells), "")
    assert row.fingerprint() == "ef298e725578a81f3a27ff53eef78aa8"
