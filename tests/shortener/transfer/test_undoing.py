"""An import destroys nothing: clashes are refused, and what it did can be taken back."""

import io

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError, call_command

from shortener.clicks.models import ClickTotal
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR
from shortener.links.change import change_link
from shortener.links.models import AuditEntry, Link
from shortener.moderation import decisions
from shortener.transfer.models import ImportedLink, ImportJob
from tests.shortener.transfer.conftest import exported

FIRST = "slug,url,created\na,https://example.org/first,2020-01-01\n"
HEADER = "slug,url,title,tags,clicks,expires,max visits,banned\n"
OLD = f"{HEADER}a,https://example.org/old,Old,x,3,2099-01-01T10:00Z,10,no\n"
NEW = f"{HEADER}a,https://example.org/new,New,y,5,,20,yes\n"


def link(slug="a"):
    return Link.objects.get(slug=slug)


def undo(job=None):
    output = io.StringIO()
    call_command("undoimport", (job or ImportJob.objects.latest("pk")).pk, "--yes", stdout=output)
    return output.getvalue()


@pytest.mark.parametrize("arguments", [(), ("--update",)])
@pytest.mark.parametrize(
    "other",
    [
        "slug,url\na,https://example.org/other\n",
        "keyword,target,date\na,https://example.org/other,2020-01-01\n",
        "slug,url,created\na,https://example.org/other,2021-01-01\n",
        [{"slug": "a", "url": "https://example.org/other", "banned": True}],
    ],
)
def test_an_unrelated_files_row_is_refused_with_both_destinations(importlinks, other, arguments):
    importlinks(FIRST)
    before, run = exported(), importlinks(other, *arguments)
    assert (run.status, exported()) == (1, before)
    assert "Here: https://example.org/first In the file: https://example.org/other" in run.text


def test_json_files_are_told_apart_by_their_keys_for_destination_and_slug(importlinks):
    importlinks([{"slug": "a", "url": "a.org"}])
    assert importlinks([{"keyword": "a", "long_url": "b.org"}], "--update").status == 1
    assert importlinks([{"slug": "a", "url": "b.org", "title": "New"}], "--update").status == 0


def test_another_spelling_of_the_destination_is_no_clash(importlinks):
    importlinks(FIRST)
    assert importlinks("slug,url,title\na,EXAMPLE.org/first,New\n", "--update").status == 0
    assert link().title == "New"


def test_a_clash_does_not_show_a_withheld_destination(importlinks, make_link):
    make_link("https://example.org/secret", slug="a")
    change_link(link(), by=OPERATOR, password="long enough")
    assert "Here: (withheld) In" in importlinks(FIRST).text


def test_an_earlier_releases_import_is_told_apart_by_its_date_alone(importlinks):
    importlinks(FIRST)
    ImportedLink.objects.update(columns="", job=None)
    assert "1 already here" in importlinks(FIRST).text
    moved = FIRST.replace("first", "moved")
    assert importlinks(moved.replace("2020", "2021"), "--update").status == 1
    assert "1 updated" in importlinks(moved, "--update").text


@pytest.mark.parametrize("arguments", [(), ("--update", "--dry-run"), ("--update",)])
def test_the_report_names_what_an_update_changes(importlinks, arguments):
    importlinks(OLD)
    text = importlinks(NEW, *arguments).text
    assert "destination https://example.org/old → https://example.org/new" in text
    for change in ("title “Old” → “New”", "tags “x” → “y”", "clicks “3” → “5”", "blocked_at “” →"):
        assert change in text


@pytest.mark.parametrize("old", [OLD, OLD.replace("https://example.org/old", "nonsense")])
def test_an_update_can_be_undone_and_made_again(importlinks, old):
    importlinks(old)
    before = exported()
    importlinks(NEW, "--update")
    updated = exported()["a"]
    assert "Updates taken back: 1." in undo()
    assert exported() == before
    importlinks(NEW, "--update")
    for name in ("url", "status", "clicks", "visits_left", "expires_at"):
        assert exported()["a"][name] == updated[name] != before["a"][name]


def test_undoing_an_update_leaves_what_has_changed_since(importlinks):
    importlinks(OLD)
    importlinks(NEW, "--update")
    change_link(link(), by=OPERATOR, title="Mine")
    decisions.block(Link.objects.all(), by=OPERATOR, reason="Ours")
    ClickTotal.objects.update(clicks=6)
    Link.objects.update(visits_left=14)
    assert "changed since the update stay (1): a" in undo()
    now = link()
    assert (now.url, now.title, now.block_reason) == ("https://example.org/old", "Mine", "Ours")
    assert (now.status, now.total.clicks, now.visits_left) == ("blocked", 4, 6)


def test_undoing_an_update_leaves_a_later_destination(importlinks):
    importlinks(OLD)
    importlinks(NEW, "--update")
    job = ImportJob.objects.latest("pk")
    importlinks(NEW.replace("/new", "/newer"), "--update")
    undo(job)
    assert link().url == "https://example.org/newer"


def test_undo_keeps_what_was_judged_or_used_and_holds_printed_slugs(importlinks, make_link):
    rows = ["blocked,0,", "printed,7,9", "spent,1,9", "unused,0,"]
    file = "slug,clicks,max visits,url\n" + "".join(f"{row},a.org\n" for row in rows)
    importlinks(file)
    decisions.block(Link.objects.filter(slug="blocked"), by=OPERATOR)
    Link.objects.filter(slug="spent").update(visits_left=7)
    output = io.StringIO()
    with pytest.raises(CommandError, match="Nothing was undone"):
        call_command("undoimport", ImportJob.objects.get().pk, stdout=output)
    assert "Links to remove: 2. Links to keep: 2." in output.getvalue()
    assert "Links removed: 2. Links kept: 2." in undo()
    assert exported().keys() == {"blocked", "spent"}
    with pytest.raises(CommandError, match="no import"):
        undo()
    for slug in ("printed", "Printed"):
        with pytest.raises(Refusal, match="Choose another"):
            make_link(slug=slug)
    make_link(slug="unused")
    importlinks(file)
    assert link("printed").status == "active"


def test_undoing_an_update_takes_the_right_to_change_links(importlinks, client, member):
    importlinks(OLD)
    importlinks(NEW, "--update")
    member.is_staff = True
    member.save()
    client.force_login(member)
    page = f"/admin/shortener/importjob/{ImportJob.objects.latest('pk').pk}/undo/"
    for rights, status in ((["add_importjob", "moderate_link"], 403), (["change_link"], 200)):
        member.user_permissions.add(*Permission.objects.filter(codename__in=rights))
        assert client.get(page).status_code == status


def test_the_audit_trail_counts_an_imports_links(importlinks, admin_client):
    importlinks("slug,url\na,a.org\nb,b.org\n")
    assert AuditEntry.objects.get(action="import").link_count == 2
    assert "2 links" in admin_client.get("/admin/shortener/auditentry/").text


def test_the_queue_leads_to_the_form_that_repairs_a_link(importlinks, admin_client):
    importlinks("slug,url\na,nonsense\n")
    page = f"/admin/shortener/link/{link().pk}/change/"
    assert f'href="{page}#id_url">Repair…' in admin_client.get("/admin/").text
    admin_client.post(page, {"url": "https://example.org/mended", "may_trace": "on"})
    assert (link().url, link().status) == ("https://example.org/mended", "active")
