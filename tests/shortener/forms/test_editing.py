from datetime import UTC, datetime

import pytest
from django.contrib.auth.hashers import check_password
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shortener.identity.actors import OPERATOR, Actor
from shortener.identity.models import User
from shortener.links.access.handover import hand_over
from shortener.links.change import change_link, delete_link
from shortener.links.models import Link
from tests.shortener.forms.pages import form_on
from tests.support.members import new_member

LATER = datetime(2090, 1, 1, 12, tzinfo=UTC)
MEMBERS_PAGE, ADMINS_PAGE = "/-/links/{}", "/admin/shortener/link/{}/change/"


@pytest.fixture
def link(make_link, admin_user):
    return make_link(by=Actor(admin_user), title="Old")


@pytest.mark.parametrize("route", [MEMBERS_PAGE, ADMINS_PAGE])
def test_old_form_saves_only_what_was_changed(administrator, link, route):
    path = route.format(link.pk)
    form = form_on(administrator.get(path), "url")
    theirs = {"url": "https://example.net/", "max_visits": 5, "expires_at": LATER}
    change_link(link, by=OPERATOR, preview_first=True, **theirs)
    # The page's script preselects the browser's zone.
    administrator.post(path, form | {"title": "New", "time_zone": "Europe/Berlin"})
    assert Link.objects.filter(title="New", preview_first=True, **theirs).exists()


@pytest.mark.parametrize("route", [MEMBERS_PAGE, ADMINS_PAGE])
def test_conflict_is_shown_and_a_second_save_settles_it(administrator, link, route):
    path = route.format(link.pk)
    form = form_on(administrator.get(path), "url")
    change_link(link, by=OPERATOR, title="Theirs")
    page = administrator.post(path, form | {"title": "Mine", "max_visits": 3})
    assert "changed this to “Theirs”" in page.text
    assert Link.objects.filter(title="Theirs", max_visits=None).exists()
    administrator.post(path, form_on(page, "url"))
    assert Link.objects.filter(title="Mine", max_visits=3).exists()


def test_the_same_change_by_both_is_no_conflict(administrator, link):
    path = MEMBERS_PAGE.format(link.pk)
    form = form_on(administrator.get(path), "url")
    change_link(link, by=OPERATOR, title="")
    assert administrator.post(path, form | {"title": ""}).status_code == 302


def opens_with(password):
    stored = Link.objects.get().password_hash
    return check_password(password, stored) if password else not stored


@pytest.mark.parametrize(
    ("first", "theirs", "mine"),
    [("", "theirs", "mine"), ("old", "theirs", "mine"), ("old", "", "mine"), ("old", "theirs", "")],
)
def test_password_from_an_old_form_is_a_conflict(administrator, link, first, theirs, mine):
    change_link(link, by=OPERATOR, password=first)
    path = MEMBERS_PAGE.format(link.pk)
    form = form_on(administrator.get(path), "url")
    form |= {"password": mine} if mine else {"unprotect": "on"}
    change_link(link, by=OPERATOR, password=theirs)
    # A form that comes back for another fault must not pass for having shown the conflict.
    form = form_on(administrator.post(path, form | {"max_visits": "many"}), "url")
    page = administrator.post(path, form | {"max_visits": ""})
    assert "set or removed the password" in page.text
    assert opens_with(theirs)
    administrator.post(path, form_on(page, "url"))
    assert opens_with(mine)


def test_a_new_password_is_no_conflict_for_another_field(administrator, link):
    path = MEMBERS_PAGE.format(link.pk)
    form = form_on(administrator.get(path), "url")
    change_link(link, by=OPERATOR, password="theirs")
    administrator.post(path, form | {"title": "Mine"})
    assert Link.objects.get().title == "Mine"
    assert opens_with("theirs")


def test_going_back_from_an_old_page_keeps_the_newer_destination(administrator, link):
    path, first = MEMBERS_PAGE.format(link.pk), link.url
    change_link(link, by=OPERATOR, url="https://example.net/second")
    entry = {"entry": link.events.latest("pk").pk}
    form = form_on(administrator.get(path), "initial-fingerprint") | entry
    change_link(link, by=OPERATOR, url="https://example.net/third")
    page = administrator.post(f"{path}/go-back", form, follow=True)
    assert "someone else changed the destination" in page.text
    assert Link.objects.get().url == "https://example.net/third"
    administrator.post(f"{path}/go-back", form_on(page, "initial-fingerprint") | entry)
    assert Link.objects.get().url == first


def test_second_restoring_keeps_the_first_ones_destination(administrator, link, settings):
    path, owner = MEMBERS_PAGE.format(link.pk), Actor(link.owner)
    delete_link(change_link(link, by=owner, url="http://example.org/"), by=owner)
    settings.PLAINLINK_SCHEMES = frozenset({"https"})
    form = form_on(administrator.get(path), "url")
    administrator.post(f"{path}/restore", form | {"url": "https://example.org/first"})
    page = administrator.post(f"{path}/restore", form | {"url": "https://example.org/second"})
    assert "someone else changed the destination" in page.text
    assert Link.objects.get().url == "https://example.org/first"


@pytest.mark.parametrize(
    ("action", "fields", "result"),
    [
        ("expiry", {"never": "on"}, {"expires_at": None}),
        ("hand-over", {"owner": "member"}, {"owner__username": "member"}),
        ("delete", {}, {"deleted_at__isnull": False}),
    ],
)
def test_selection_that_was_changed_meanwhile_is_confirmed_again(
    administrator, link, member, action, fields, result
):
    path, team = "/-/links/selected", link.owner.groups.create(name="Press")
    form = form_on(administrator.get(path, {"action": action, "link": link.pk}), "confirmed")
    change_link(link, by=OPERATOR, expires_at=LATER)
    hand_over(Link.objects.all(), team, by=OPERATOR)
    page = administrator.post(path, form | fields)
    assert "someone else changed these links" in page.text
    assert not Link.objects.filter(**result).exists()
    administrator.post(path, form_on(page, "confirmed"))
    assert Link.objects.filter(**result).exists()


def test_admins_handover_notices_another_handover(administrator, link, member):
    path = "/admin/shortener/link/"
    chosen = {"action": "hand_over", "_selected_action": link.pk}
    page = administrator.post(path, form_on(administrator.get(path), "select_across") | chosen)
    hand_over(Link.objects.all(), ada := new_member("ada"), by=OPERATOR)
    page = administrator.post(path, form_on(page, "owner") | {"owner": "member"})
    assert "The owners changed" in page.text
    assert Link.objects.get().owner == ada
    administrator.post(path, form_on(page, "owner"))
    assert Link.objects.get().owner == member


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/-/links/selected", {"action": "hand-over", "confirmed": "yes"}),
        ("/admin/shortener/link/", {"action": "hand_over"}),
    ],
)
@pytest.mark.needs_postgresql
def test_links_are_locked_before_their_holders_are_compared(
    admin_client, link, member, path, fields
):
    chosen = {"link": link.pk, "_selected_action": link.pk, "owner": "member"}
    with CaptureQueriesContext(connection) as queries:
        admin_client.post(path, fields | chosen)
    statements = " ".join(query["sql"] for query in queries)
    assert statements.index("FOR NO KEY UPDATE") < statements.rindex("SUM(")
    assert Link.objects.get().owner == member


def test_old_account_form_gives_back_no_rights(administrator):
    ada = new_member("ada", is_superuser=True)
    ada.groups.add(Group.objects.get(name="Moderators"))
    path = f"/admin/shortener/user/{ada.pk}/change/"
    form = form_on(administrator.get(path), "username")
    User.objects.filter(pk=ada.pk).update(is_superuser=False)
    ada.groups.clear()
    administrator.post(path, form | {"first_name": "Ada"})
    assert User.objects.filter(first_name="Ada", is_superuser=False, groups=None).exists()


def test_old_group_form_shows_who_joined_meanwhile(administrator, member, admin_user):
    team = Group.objects.create(name="Press")
    path = f"/admin/auth/group/{team.pk}/change/"
    form = form_on(administrator.get(path), "name")
    team.user_set.add(member)
    page = administrator.post(path, form | {"members": admin_user.pk})
    assert "changed this to “member”" in page.text
    administrator.post(path, form_on(page, "name"))
    assert list(team.user_set.all()) == [admin_user]


def test_expiry_is_confirmed_and_reopened_in_its_zone(administrator):
    expiry = {"expires_at": "2090-07-01T18:00", "time_zone": "Europe/Berlin"}
    form = form_on(administrator.get("/"), "url") | {"url": "example.org"} | expiry
    assert "6 p.m. (Europe/Berlin)" in administrator.post("/", form, follow=True).text
    path = MEMBERS_PAGE.format(Link.objects.get().pk)
    form = form_on(administrator.get(path), "url")
    assert {name: form[name][0] for name in expiry} == expiry
    page = administrator.post(path, form | {"time_zone": "Asia/Tokyo"}, follow=True)
    assert "6 p.m. (Asia/Tokyo)" in page.text
    assert Link.objects.get().expires_at == datetime(2090, 7, 1, 9, tzinfo=UTC)
