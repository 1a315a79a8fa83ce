"""Groups follow the provider's claim. Every sign-in here passes a real provider."""

from datetime import timedelta

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from shortener.accounts.directory.memberships import remove_absent_members
from shortener.accounts.jobs import JOBS
from shortener.identity.models import DirectoryGroup, User
from shortener.links.models import AuditEntry
from tests.support.members import PASSWORD, add_second_factor, current_code, new_member
from tests.support.provider import START

pytestmark = pytest.mark.django_db

GUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
LDAP_NAME = "CN=Press Office,OU=Groups,DC=example,DC=edu"
CODE_PAGE = "/-/account/2fa/authenticate/"


@pytest.fixture(autouse=True)
def press(db, provider, configure):
    configure(PLAINLINK_OIDC_GROUPS_CLAIM="groups")
    DirectoryGroup.objects.create(group=Group.objects.get(name="Moderators"), claim_values=["mods"])
    press = Group.objects.create(name="Press")
    values = ["press", "/staff/press", GUID.upper(), LDAP_NAME, "512"]
    DirectoryGroup.objects.create(group=press, claim_values=values)
    return press


@pytest.fixture
def anna():
    """A member who has both a password and the provider."""
    anna = new_member("anna")
    SocialAccount.objects.create(user=anna, provider="sso", uid="41")
    return anna


def groups(name="newcomer"):
    return set(Group.objects.filter(user__username=name).values_list("name", flat=True))


def trail():
    return [(entry.who, entry.action, entry.reason) for entry in AuditEntry.objects.order_by("pk")]


def test_first_sign_in_makes_a_moderator_and_a_later_one_ends_that_in_every_session(
    client, provider
):
    provider.claims["groups"] = ["mods", "press", "unlinked"]
    provider.sign_in(client)
    assert groups() == {"Moderators", "Press"}
    assert client.get("/admin/shortener/link/").status_code == 200
    provider.claims["groups"] = ["press"]
    for _visit in range(2):
        provider.sign_in(Client())
    assert groups() == {"Press"}
    assert client.get("/admin/shortener/link/").status_code == 302
    assert trail() == [
        ("directory", "join-group", "Moderators"),
        ("directory", "join-group", "Press"),
        ("directory", "leave-group", "Moderators"),
    ]
    assert {entry.subject for entry in AuditEntry.objects.all()} == {
        f"member {User.objects.get().pk}"
    }


def test_missing_claim_ends_linked_groups_only_whatever_was_stored_before(
    client, provider, anna, press, caplog
):
    anna.groups.add(press, Group.objects.create(name="Choir"))
    SocialAccount.objects.update(extra_data={"userinfo": {"sub": "41", "groups": ["press"]}})
    provider.sign_in(client)
    assert groups("anna") == {"Choir"}
    assert "sent no claim 'groups'" in caplog.text
    assert "preferred_username" in caplog.text


@pytest.mark.parametrize("place", ["in_id_token", "in_userinfo"])
def test_claim_counts_in_either_place(client, provider, place):
    getattr(provider, place)["groups"] = ["press"]
    provider.sign_in(client)
    assert groups() == {"Press"}


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("groups", {"groups": "press"}),
        ("groups", {"groups": LDAP_NAME}),
        ("groups", {"groups": ["/staff/press"]}),
        ("groups", {"groups": [GUID]}),
        ("groups", {"groups": [512]}),
        ("groups", {"groups": [None, ["mods"], {"mods": 1}, "\0", "\ud800", "press"]}),
        ("realm_access.roles", {"realm_access": {"roles": ["press"]}}),
        ("https://example.edu/groups", {"https://example.edu/groups": ["press"]}),
        ("access.go.example.edu.roles", {"access": {"go.example.edu": {"roles": ["press"]}}}),
    ],
)
def test_shapes_that_directories_send(client, provider, anna, configure, name, claims):
    configure(PLAINLINK_OIDC_GROUPS_CLAIM=name)
    provider.in_userinfo = claims
    provider.sign_in(client)
    assert groups("anna") == {"Press"}


@pytest.mark.parametrize(
    "claim", [None, True, 1.5, [], {"mods": False}, "mods press", ["Mods", "/other/press", "pres"]]
)
def test_junk_and_near_misses_sign_in_without_groups(client, provider, anna, press, claim):
    anna.groups.add(press)
    provider.in_userinfo["groups"] = claim
    assert provider.sign_in(client)["Location"] == "/-/links"
    assert groups("anna") == set()


def test_log_explains_a_claim_that_entra_left_out_for_its_length(client, provider, caplog):
    provider.in_id_token["_claim_names"] = {"groups": "src1"}
    provider.sign_in(client)
    assert "points to another source" in caplog.text


def test_huge_claim_works_and_is_not_kept(client, provider, anna):
    secret = add_second_factor(anna)
    provider.in_userinfo["groups"] = [*(f"course-{n}" for n in range(100_000)), "press"]
    provider.sign_in(client)
    kept = f"{SocialAccount.objects.get().extra_data} {Session.objects.get().get_decoded()}"
    assert "course-" not in kept
    client.post(CODE_PAGE, {"code": current_code(secret)})
    assert groups("anna") == {"Press"}


def test_rights_end_before_the_second_factor_and_begin_after_it(client, provider, anna, press):
    anna.groups.add(press)
    secret = add_second_factor(anna)
    provider.claims["groups"] = ["mods"]
    provider.sign_in(client)
    assert groups("anna") == set()
    client.post(CODE_PAGE, {"code": current_code(secret)})
    assert groups("anna") == {"Moderators"}


def test_answer_that_waited_does_not_replace_a_newer_one(client, provider, anna):
    other = Client()
    other.force_login(anna)
    secret = add_second_factor(anna)
    provider.claims["groups"] = ["mods"]
    provider.sign_in(client)
    provider.claims["groups"] = ["press"]
    provider.sign_in(other)
    assert client.post(CODE_PAGE, {"code": current_code(secret)})["Location"] == "/-/links"
    assert groups("anna") == {"Press"}


def test_first_sign_in_keeps_its_groups_through_the_sign_up_form(client, provider, member):
    provider.claims |= {"email": member.email, "groups": ["press"]}
    form = provider.sign_in(client)["Location"]
    client.post(form, {"username": "newcomer", "email": "other@example.org"})
    assert (groups(), groups("member")) == ({"Press"}, set())


def test_inactive_account_gains_nothing(client, provider, anna):
    User.objects.update(is_active=False)
    provider.claims["groups"] = ["mods"]
    provider.sign_in(client)
    assert groups("anna") == set()


def test_sign_in_by_password_changes_no_group(client, anna, press):
    anna.groups.add(press)
    answer = client.post("/-/account/login/", {"login": "anna", "password": PASSWORD})
    assert (answer["Location"], groups("anna")) == ("/-/links", {"Press"})


def test_linked_groups_end_with_the_tokens_until_the_next_sign_in(client, provider, anna):
    anna.groups.add(Group.objects.create(name="Choir"))
    provider.claims["groups"] = ["mods"]
    provider.sign_in(client)
    [job] = [job for job in JOBS if job.run is remove_absent_members]
    for days, left in ((89, {"Choir", "Moderators"}), (90, {"Choir"})):
        then = timezone.now() - timedelta(days=days)
        User.objects.update(provider_sign_in_at=then, tokens_lapse_at=then + timedelta(days=90))
        job.run()
        assert groups("anna") == left
    provider.sign_in(client)
    job.run()
    assert groups("anna") == {"Choir", "Moderators"}


def test_connecting_sets_the_groups_and_disconnecting_ends_them(client, provider, settings):
    settings.PLAINLINK_OIDC_TOKEN_DAYS = 0
    new_member("bea").groups.add(Group.objects.create(name="Choir"))
    client.post("/-/account/login/", {"login": "bea", "password": PASSWORD})
    for value, group in (("mods", "Moderators"), ("press", "Press")):
        provider.claims["groups"] = [value]
        provider.sign_in(client, f"{START}?process=connect")
        client.post("/-/account/reauthenticate/", {"password": PASSWORD})
        assert groups("bea") == {"Choir", group}
    client.post("/-/account/provider/", {"account": SocialAccount.objects.get().pk})
    assert groups("bea") == {"Choir"}


def test_connecting_the_identity_of_another_member_gains_nothing(signed_in, provider, anna):
    provider.claims["groups"] = ["mods"]
    provider.sign_in(signed_in, f"{START}?process=connect")
    assert groups("member") == groups("anna") == set()


def test_without_the_setting_no_group_changes(client, provider, anna, press, configure):
    configure(PLAINLINK_OIDC_GROUPS_CLAIM="")
    anna.groups.add(press)
    provider.claims["groups"] = ["mods"]
    provider.sign_in(client)
    assert groups("anna") == {"Press"}


def test_administrator_links_and_unlinks_a_group(admin_client, client, provider):
    typed = {"name": "Library", "directory_values": " library \r\n\r\n/a, b\r\nlibrary"}
    admin_client.post("/admin/auth/group/add/", typed)
    assert "library; /a, b" in admin_client.get("/admin/auth/group/").text
    provider.claims["groups"] = ["/a, b"]
    provider.sign_in(client)
    library = Group.objects.get(name="Library")
    cleared = {"name": "Library", "members": [library.user_set.get().pk]}
    admin_client.post(f"/admin/auth/group/{library.pk}/change/", cleared)
    provider.claims["groups"] = []
    provider.sign_in(client)
    assert groups() == {"Library"}
    assert trail() == [
        ("admin", "add-group", ""),
        ("admin", "link-group", "library; /a, b"),
        ("directory", "join-group", "Library"),
        ("admin", "unlink-group", ""),
    ]


@pytest.mark.parametrize(
    ("seen", "typed", "cause"),
    [("old", "new", "Someone else has changed"), ("", "a\0", "Null"), ("", "a" * 20_001, "20000")],
    ids=["conflict", "NUL", "long"],
)
def test_values_that_cannot_be_saved_are_explained(admin_client, press, seen, typed, cause):
    form = {"name": "Press", "initial-name": "Press", "initial-directory_values": seen}
    page = f"/admin/auth/group/{press.pk}/change/"
    assert cause in admin_client.post(page, form | {"directory_values": typed}).text
    assert DirectoryGroup.objects.get(group=press).claim_values[0] == "press"


def test_without_the_setting_only_a_linked_group_shows_values(admin_client, press, configure):
    configure(PLAINLINK_OIDC_GROUPS_CLAIM="")
    assert "have no effect" in admin_client.get(f"/admin/auth/group/{press.pk}/change/").text
    assert "directory_values" not in admin_client.get("/admin/auth/group/add/").text


def test_linked_group_can_be_deleted(admin_client, press):
    admin_client.post(f"/admin/auth/group/{press.pk}/delete/", {"post": "yes"})
    assert not Group.objects.filter(name="Press").exists()
