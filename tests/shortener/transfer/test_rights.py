"""An import gives nobody a link or a right that is not theirs."""

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from shortener.identity.models import User
from shortener.links.domains.models import Creators, Domain
from shortener.links.models import Link
from shortener.transfer import jobs
from shortener.transfer.models import ImportJob
from tests.support.members import PASSWORD, edit_in_admin, new_member

pytestmark = pytest.mark.django_db

URL = "https://example.org/"
OWNED = f"slug,url,owner\nname,{URL},rector\ncase,{URL},Rector\nmail,{URL},Rector@example.edu\n"


@pytest.fixture
def stranger(client, settings):
    settings.PLAINLINK_SIGNUP = "open"
    sent = {"username": "rector", "email": "rector@example.edu"}
    client.post("/-/account/signup/", sent | {"password1": PASSWORD, "password2": PASSWORD})
    return User.objects.get(username="rector")


def slugs_of(user):
    return set(user.links.values_list("slug", flat=True))


def test_name_chosen_at_sign_up_gets_no_links_until_staff_vouch(
    stranger, importlinks, admin_client
):
    assert "Chose their own name" in importlinks(OWNED).text
    assert slugs_of(stranger) == set()
    EmailAddress.objects.update(verified=True)
    importlinks(OWNED, "--update")
    assert slugs_of(stranger) == {"mail"}
    edit_in_admin(admin_client, stranger, chose_own_name=False)
    importlinks(OWNED, "--update")
    assert slugs_of(stranger) == {"name", "case", "mail"}


def test_operator_can_name_such_an_account_but_not_by_an_unconfirmed_address(stranger, importlinks):
    assert importlinks(f"slug,url\none,{URL}\n", "--owner=rector@example.edu").status == 2
    importlinks(f"slug,url\none,{URL}\n", "--owner=rector")
    assert slugs_of(stranger) == {"one"}


@pytest.fixture
def clerk(client):
    clerk = new_member("clerk", is_staff=True)
    grant(clerk, "add_importjob")
    client.force_login(clerk)
    return clerk


def grant(user, codename):
    user.user_permissions.add(Permission.objects.get(codename=codename))


@pytest.fixture
def upload(client, clerk):
    def send(text, *, meanwhile=lambda: None, **options):
        file = SimpleUploadedFile("links.csv", text.encode())
        client.post(
            "/admin/shortener/importjob/add/", {"file": file, "encoding": "utf-8"} | options
        )
        meanwhile()
        jobs.run_imports()
        return ImportJob.objects.latest("pk").report

    return send


@pytest.mark.parametrize(
    ("column", "value", "permission"),
    [
        ("owner", "member", "change_link"),
        ("group", "Press", "change_link"),
        ("approved_at", "2024-01-01T00:00:00Z", "moderate_link"),
    ],
)
def test_row_that_takes_a_further_right_waits_for_someone_who_has_it(
    upload, clerk, member, column, value, permission
):
    Group.objects.create(name="Press")
    rows = f"slug,url,{column}\nplain,{URL},\nmighty,{URL},{value}\n"
    assert "takes the permission" in upload(rows, dry_run="on")
    assert "1 added, 1 refused" in upload(rows)
    assert Link.objects.get().slug == "plain"
    grant(clerk, permission)
    assert "1 added, 1 already here" in upload(rows)


def test_staff_import_for_themselves_and_their_groups_on_their_domains(upload, clerk, member):
    clerk.groups.add(Group.objects.create(name="Press"))
    Domain.objects.create(host="go.example.net", creators=Creators.GROUPS)
    rows = f"slug,url,owner,group\nown,{URL},clerk,\nours,{URL},,Press\n"
    assert "2 added." in upload(rows)
    assert "1 refused" in upload(f"slug,url\nnew,{URL}\n", owner="member")
    assert "forbidden-domain" in upload(f"slug,url\nnew,{URL}\n", domain="go.example.net")


def test_update_neither_redirects_anothers_link_nor_lifts_a_block(
    upload, importlinks, clerk, member
):
    importlinks(f"slug,url,owner,banned\ntheirs,{URL},member,0\nbanned,{URL},clerk,1\n")
    rows = f"slug,url,banned\ntheirs,{URL}other,0\nbanned,{URL},0\n"
    assert "2 refused" in upload(rows, update="on")
    assert Link.objects.get(slug="theirs").url == URL
    assert Link.objects.get(slug="banned").blocked_at


@pytest.mark.parametrize("change", ["deleted", "suspended", "no longer active"])
def test_waiting_import_ends_with_the_standing_of_its_account(upload, clerk, change):
    account = User.objects.filter(pk=clerk.pk)
    changes = {
        "deleted": account.delete,
        "suspended": lambda: account.update(suspended_at=timezone.now()),
        "no longer active": lambda: account.update(is_active=False),
    }
    assert change in upload(f"slug,url\nnew,{URL}\n", meanwhile=changes[change])
    assert not Link.objects.exists()
