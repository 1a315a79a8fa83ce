from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Group

from shortener.identity.actors import OPERATOR, Actor
from shortener.identity.models import User
from shortener.links.change import change_link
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
