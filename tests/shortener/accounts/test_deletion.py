import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client

from shortener.identity.actors import OPERATOR, Actor
from shortener.identity.members import has_second_factor
from shortener.identity.models import User
from shortener.links import audit
from tests.support.members import PASSWORD, add_second_factor, bearer, new_member

pytestmark = pytest.mark.django_db


@pytest.fixture
def leaver(client, make_link):
    user = new_member("leaver", first_name="Leaver")
    make_link(by=Actor(user), slug="own")
    team = Group.objects.create(name="Press")
    team.user_set.add(user)
    make_link(by=Actor(user), slug="shared", group=team)
    client.force_login(user)
    return user


def leave(client, **sent):
    client.post("/-/account/reauthenticate/", {"password": PASSWORD})
    return client.post("/-/account/delete", {"username": "leaver"} | sent)


def test_leaving_removes_the_person_and_keeps_the_links(client, leaver, capsys):
    token = bearer(leaver)
    Client().post("/-/account/login/", {"login": "leaver", "password": PASSWORD})
    audit.record(OPERATOR, "suspend", subject="leaver")
    leave(client)
    call_command("dumpdata", "shortener.User", "shortener.AuditEntry", "shortener.Link", "account")
    assert "leaver" not in capsys.readouterr().out.lower()
    assert not Session.objects.exists()
    assert client.get("/api/v1/links", headers=token).status_code == 401
    assert [client.get(path).status_code for path in ("/own", "/shared")] == [302, 302]


def test_leaving_can_take_own_links_along_but_not_the_groups(client, leaver):
    leave(client, with_links="on")
    assert [client.get(path).status_code for path in ("/own", "/shared")] == [410, 302]


def test_leaving_needs_the_password_and_the_name(client, leaver):
    assert "reauth" in client.post("/-/account/delete", {"username": "leaver"})["Location"]
    assert "not your username" in leave(client, username="other").text
    assert User.objects.exists()


def test_only_administrator_cannot_leave(client, leaver):
    User.objects.update(is_superuser=True)
    assert "only administrator" in leave(client).text
    assert User.objects.exists()


def test_suspended_administrator_is_no_successor(client, leaver):
    User.objects.update(is_superuser=True)
    User.objects.create_superuser("suspended", suspended_at=leaver.date_joined)
    assert "only administrator" in leave(client).text


def test_administrator_deletes_an_account_the_same_way(admin_client, admin_user, leaver):
    bearer(leaver)
    LogEntry.objects.log_actions(admin_user.pk, [leaver], 2)
    path = f"/admin/shortener/user/{leaver.pk}"
    assert "API tokens" in admin_client.get(f"{path}/change/").text
    admin_client.post(f"{path}/delete/", {"post": "yes"})
    assert list(User.objects.all()) == [admin_user]
    assert not LogEntry.objects.exists()
    assert admin_client.get("/own").status_code == 302


def test_administrator_adds_members_and_groups_and_resets_a_second_factor(admin_client):
    sent = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}
    admin_client.post("/admin/shortener/user/add/", sent | {"usable_password": "true"})
    user = User.objects.get(username="new")
    admin_client.post("/admin/auth/group/add/", {"name": "Press", "members": [user.pk]})
    assert user.groups.get().name == "Press"
    add_second_factor(user)
    sent = {"action": "remove_second_factor", "_selected_action": user.pk}
    admin_client.post("/admin/shortener/user/", sent)
    assert not has_second_factor(user)
