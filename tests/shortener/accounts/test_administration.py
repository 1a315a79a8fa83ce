"""Nobody grants a right that they lack, an administrator remains, and changes are recorded."""

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group, Permission

from shortener.identity.actors import Actor
from shortener.identity.members import has_second_factor, uses_provider
from shortener.identity.models import DirectoryGroup, User
from shortener.links.create import create_link
from shortener.links.domains.models import Creators, Domain
from shortener.links.models import AuditEntry, Link
from tests.support.members import add_second_factor, bearer, edit_in_admin, new_member

pytestmark = pytest.mark.django_db

USERS, GROUPS = "/admin/shortener/user/", "/admin/auth/group/"
NEW_PASSWORD = {"password1": "another phrase 8", "password2": "another phrase 8"}


def right(codename):
    return Permission.objects.get(codename=codename)


@pytest.fixture
def clerk(client):
    """May manage accounts, groups and tokens, and enters the admin through a built-in group."""
    clerk = new_member("clerk")
    clerk.groups.add(Group.objects.get(name="Help desk"))
    models = ["user", "group", "apitoken"]
    clerk.user_permissions.set(Permission.objects.filter(content_type__model__in=models))
    client.force_login(clerk)
    return clerk


@pytest.fixture(params=["permission", "links", "domain"])
def mighty_group(request):
    group = Group.objects.create(name="Press")
    if request.param == "permission":
        group.permissions.add(right("moderate_link"))
    elif request.param == "links":
        create_link("https://example.org/", by=Actor(new_member("author")))
        Link.objects.update(group=group)
    else:
        Domain.objects.create(host="go.example.org", creators=Creators.GROUPS).groups.add(group)
    return group


def trail():
    return list(AuditEntry.objects.order_by("pk").values_list("action", "subject", "reason"))


@pytest.mark.parametrize("field", ["is_superuser", "is_staff", "user_permissions"])
def test_clerk_grants_no_right_that_they_lack(client, clerk, member, field):
    for target in (clerk, member):
        value = [right("moderate_link").pk] if field == "user_permissions" else True
        assert (
            "You cannot grant what you lack" in edit_in_admin(client, target, **{field: value}).text
        )
        stored = User.objects.get(pk=target.pk)
        assert not (stored.is_staff)
        assert not (stored.has_perm("shortener.moderate_link"))


def test_clerk_neither_fills_nor_links_nor_deletes_a_mightier_group(
    client, clerk, mighty_group, settings
):
    settings.PLAINLINK_OIDC_GROUPS_CLAIM = "groups"
    page = f"{GROUPS}{mighty_group.pk}/"
    assert "You cannot grant" in edit_in_admin(client, clerk, groups=[mighty_group.pk]).text
    assert "rights that you lack" in client.get(f"{page}change/").text
    sent = {"name": "Press", "members": [clerk.pk], "directory_values": "everyone"}
    assert client.post(f"{page}change/", sent).status_code == 403
    assert client.post(f"{page}delete/", {"post": "yes"}).status_code == 403
    assert not (mighty_group.user_set.exists())
    assert not (DirectoryGroup.objects.exists())


def test_clerk_gives_a_group_only_their_own_permissions(client, clerk):
    desk = clerk.groups.get()
    for page, name in ((f"{GROUPS}add/", "New"), (f"{GROUPS}{desk.pk}/change/", desk.name)):
        sent = {"name": name, "members": [clerk.pk], "permissions": [right("delete_link").pk]}
        assert "You cannot grant" in client.post(page, sent).text
        assert client.post(page, sent | {"permissions": [right("view_link").pk]}).status_code == 302
    assert not Group.objects.filter(permissions=right("delete_link")).exists()


@pytest.mark.parametrize("kind", ["superuser", "inactive superuser", "staff", "moderator"])
def test_clerk_cannot_take_over_a_mightier_account(client, clerk, admin_user, kind):
    boss = new_member(
        "boss",
        is_superuser="superuser" in kind,
        is_staff=kind == "staff",
        is_active="inactive" not in kind,
    )
    if kind == "moderator":
        boss.groups.add(Group.objects.get(name="Moderators"))
    add_second_factor(boss)
    bearer(boss)
    SocialAccount.objects.create(user=boss, provider="sso", uid="41")
    page = f"{USERS}{boss.pk}/"
    assert "rights that you lack" in client.get(f"{page}change/").text
    assert client.post(f"{page}change/", {"email": "clerks@example.org"}).status_code == 403
    assert client.post(f"{page}password/", NEW_PASSWORD).status_code == 403
    assert client.post(f"{page}delete/", {"post": "yes"}).status_code == 403
    for action in ("remove_second_factor", "disconnect_provider", "delete_selected"):
        client.post(USERS, {"action": action, "_selected_action": boss.pk, "post": "yes"})
    assert User.objects.filter(email=boss.email, password=boss.password).exists()
    assert (has_second_factor(boss), uses_provider(boss), trail()) == (True, True, [])


def test_clerk_looks_after_members_and_shares_their_own_rights(client, clerk, member, mighty_group):
    clerk.groups.add(mighty_group)
    edit_in_admin(
        client, member, groups=[mighty_group.pk], user_permissions=[right("view_user").pk]
    )
    client.post(f"{USERS}{member.pk}/password/", NEW_PASSWORD)
    member.refresh_from_db()
    assert (member.groups.get(), member.has_perm("shortener.view_user")) == (mighty_group, True)
    assert member.check_password(NEW_PASSWORD["password1"])


@pytest.mark.parametrize("field", ["is_superuser", "is_staff", "is_active"])
def test_last_administrator_steps_down_only_for_a_successor(admin_client, admin_user, field):
    new_member("inactive", is_superuser=True, is_staff=True, is_active=False)
    new_member("outside", is_superuser=True)
    new_member("by-group", is_superuser=True).groups.add(Group.objects.get(name="Help desk"))
    assert "only administrator" in edit_in_admin(admin_client, admin_user, **{field: False}).text
    refused = admin_client.post(f"{USERS}{admin_user.pk}/delete/", {"post": "yes"})
    assert refused.status_code == 409
    assert getattr(User.objects.get(pk=admin_user.pk), field)
    new_member("successor", is_superuser=True, is_staff=True)
    assert edit_in_admin(admin_client, admin_user, **{field: False}).status_code == 302
    assert not getattr(User.objects.get(pk=admin_user.pk), field)


def test_administration_of_an_account_is_recorded_without_its_name(admin_client, admin_user):
    admin_client.post(f"{USERS}add/", NEW_PASSWORD | {"username": "anna"})
    anna, desk = User.objects.get(username="anna"), Group.objects.get(name="Help desk")
    edit_in_admin(admin_client, anna)
    edit_in_admin(
        admin_client,
        anna,
        email="anna@example.org",
        is_staff=True,
        groups=[desk.pk],
        user_permissions=[right("add_rule").pk],
    )
    admin_client.post(f"{USERS}{anna.pk}/password/", NEW_PASSWORD)
    bearer(anna)
    edit_in_admin(admin_client, anna, groups=[], **{"api_tokens-0-DELETE": True})
    assert [(action, reason) for action, _subject, reason in trail()] == [
        ("add-account", ""),
        ("change-account", "email address; staff status: on; granted add_rule"),
        ("join-group", "Help desk"),
        ("reset-password", ""),
        ("leave-group", "Help desk"),
        ("revoke-token", ""),
    ]
    entries = set(AuditEntry.objects.values_list("user", "subject"))
    assert entries == {(admin_user.pk, f"member {anna.pk}")}


def test_administration_of_a_group_is_recorded(admin_client, member):
    sent = {"name": "Press", "members": [member.pk], "permissions": [right("view_link").pk]}
    admin_client.post(f"{GROUPS}add/", sent)
    page = f"{GROUPS}{member.groups.get().pk}/"
    admin_client.post(f"{page}change/", {"name": "News", "members": [member.pk]})
    admin_client.post(f"{page}delete/", {"post": "yes"})
    assert trail() == [
        ("add-group", "group Press", "granted view_link"),
        ("join-group", f"member {member.pk}", "Press"),
        ("change-group", "group News", "name; withdrew view_link"),
        ("delete-group", "group News", ""),
    ]


def test_read_only_account_shows_nothing_of_its_password(client, clerk, admin_user, member):
    assert "../password/" in client.get(f"{USERS}{member.pk}/change/").text
    mightier = client.get(f"{USERS}{admin_user.pk}/change/").text
    assert "../password/" not in mightier
    assert "salt" not in mightier
