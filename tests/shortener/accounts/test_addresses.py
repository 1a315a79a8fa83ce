"""Only an account's own e-mail address can reset its password."""

import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from allauth.account.forms import EmailAwarePasswordResetTokenGenerator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.apps import apps
from django.core import mail
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from shortener.accounts import settings as account_settings
from shortener.identity.models import User
from tests.support.members import PASSWORD, edit_in_admin, new_member

pytestmark = pytest.mark.django_db

PAGE, RESET = "/-/account/email/", "/-/account/password/reset/"
OLD, NEW = "anna@example.org", "new@example.org"


@pytest.fixture(params=["added", "unconfirmed", "confirmed"])
def anna(request, client, settings):
    """Someone whom an administrator or a command added, or who signed up."""
    settings.PLAINLINK_SENDS_MAIL = True
    user = new_member("anna")
    if request.param != "added":
        verified = request.param == "confirmed"
        EmailAddress.objects.create(user=user, email=OLD, primary=True, verified=verified)
    client.force_login(user)
    client.post("/-/account/reauthenticate/", {"password": PASSWORD})
    return user


def link_mailed_by(client, path, fields):
    mail.outbox.clear()
    client.post(path, fields)
    return re.search(r"/-/account/\S+", mail.outbox[0].body)[0] if mail.outbox else None


def reset_link(address):
    return link_mailed_by(Client(), RESET, {"email": address})


def ask_to_change(client, address=NEW):
    return link_mailed_by(client, PAGE, {"email": address, "action_add": ""})


def works(link):
    return bool(link) and "password1" in Client().get(link, follow=True).text


def address():
    return User.objects.get(username="anna").email


def edit(admin_client, user, **fields):
    sent = {"username": user.username, "is_active": "on"} | fields
    assert admin_client.post(f"/admin/shortener/user/{user.pk}/change/", sent).status_code == 302


def test_old_address_holds_until_the_new_one_is_confirmed(client, anna):
    earlier = reset_link(OLD)
    confirmation = ask_to_change(client)
    client.post(PAGE, {"email": NEW, "action_primary": ""})
    assert (address(), reset_link(NEW), works(earlier)) == (OLD, None, True)
    assert works(reset_link(OLD))
    assert f"{NEW} is not confirmed yet" in client.get(PAGE).text
    client.post(confirmation)
    assert (address(), reset_link(OLD), works(earlier)) == (NEW, None, False)
    assert works(reset_link(NEW))
    assert "not confirmed" not in client.get(PAGE).text


@pytest.mark.parametrize("end", ["another address", "cancelling", "new password"])
def test_request_for_a_new_address_ends(client, anna, end):
    confirmation = ask_to_change(client)
    if end == "another address":
        ask_to_change(client, "third@example.org")
    elif end == "cancelling":
        client.post(PAGE, {"email": OLD, "action_remove": ""})
    else:
        anna.set_password("another phrase 8")
        anna.save()
    assert Client().post(confirmation).status_code == 404
    assert address() == OLD


@pytest.mark.parametrize("replacement", ["Set.By.Admin@example.org", ""])
def test_administrator_replaces_every_address_and_link(client, admin_client, anna, replacement):
    confirmation = ask_to_change(client)
    earlier = reset_link(OLD)
    edit(admin_client, anna, email=replacement)
    assert Client().post(confirmation).status_code == 404
    assert (reset_link(OLD), reset_link(NEW), works(earlier)) == (None, None, False)
    assert works(reset_link(replacement)) == bool(replacement)
    assert not EmailAddress.objects.exists()


def test_link_from_an_earlier_release_may_have_gone_astray_and_ends(member):
    key = EmailAwarePasswordResetTokenGenerator().make_token(member)
    assert not works(f"{RESET}key/{user_pk_to_url_str(member)}-{key}/")


def test_upgrade_removes_former_addresses_and_keeps_a_requested_one():
    for name, rows in {
        "replaced": [("former", True), ("asked-before", False)],
        "unclear": [("unclear", False), ("former-too", False)],
        "changing": [("changing", True), ("asked", False)],
    }.items():
        user = new_member(name)
        for local, verified in rows:
            EmailAddress.objects.create(user=user, email=f"{local}@example.org", verified=verified)
    (name,) = (name for _, name in MigrationLoader(None).disk_migrations if name.endswith("outbox"))
    migration = import_module(f"shortener.migrations.{name}")
    migration.remove_former_addresses(apps, SimpleNamespace(connection=connection))
    left = {row.email.split("@")[0] for row in EmailAddress.objects.all()}
    assert left == {"unclear", "changing", "asked"}


def test_limits_say_what_happened_and_keep_the_address(client, anna, settings):
    settings.ACCOUNT_RATE_LIMITS = account_settings._BY_ACCOUNT
    *_, reset = (Client().post(RESET, {"email": OLD}) for _ in range(4))
    assert (reset.status_code, reset["Retry-After"]) == (429, "600")
    assert "try again in 10 minutes" in reset.text
    assert f'value="{OLD}"' in reset.text
    ask_to_change(client)
    assert "Wait three minutes" in client.post(PAGE, {"email": NEW, "action_send": ""}).text
    *_, change = (client.post("/-/account/password/change/") for _ in range(6))
    assert (change.status_code, change["Retry-After"]) == (429, "60")
    assert "Wait a minute" in change.text


def test_mail_to_a_mistyped_address_gives_its_reader_nothing(client, anna, member):
    confirmation = ask_to_change(client)
    assert not re.search("regist|anna", mail.outbox[0].body)
    stranger = Client()
    for answer in (stranger.get(confirmation), stranger.post(confirmation)):
        assert answer["Location"].startswith("/-/account/login/?next=")
    stranger.force_login(member)
    assert stranger.post(confirmation).status_code == 403
    assert (address(), reset_link(NEW)) == (OLD, None)
    assert NEW in client.get(confirmation).text


@pytest.mark.parametrize("by", ["member", "administrator"])
def test_former_address_is_told_once(client, admin_client, anna, by):
    confirmation = ask_to_change(client)
    mail.outbox.clear()
    for _twice in range(2):
        if by == "member":
            client.post(confirmation)
        else:
            edit(admin_client, anna, email=NEW)
    [notice] = mail.outbox
    assert (notice.to, NEW in notice.body) == ([OLD], True)


def test_address_that_was_taken_while_the_mail_waited_is_refused(client, anna):
    confirmation = ask_to_change(client)
    User.objects.create_user("quicker", "NEW@example.org")
    assert "Another account has this" in client.post(confirmation).text
    assert address() == OLD


@pytest.mark.parametrize("typed", ["bea@example.org", "BEA@Example.org"])
def test_no_way_in_takes_the_address_of_another_account(
    client, admin_client, anna, settings, typed
):
    settings.PLAINLINK_SIGNUP = "open"
    User.objects.create_user("bea", "Bea@example.org", is_active=False)
    new = {"username": "new", "email": typed, "password1": PASSWORD, "password2": PASSWORD}
    for answer in (
        client.post(PAGE, {"email": typed, "action_add": ""}),
        Client().post("/-/account/signup/", new),
        admin_client.post("/admin/shortener/user/add/", new),
        edit_in_admin(admin_client, anna, email=typed),
    ):
        assert list(answer.context["form" if "form" in answer.context else "adminform"].errors) == [
            "email"
        ]
        assert f'value="{typed}"' in answer.text
    with pytest.raises(CommandError, match="Another account has this"):
        call_command("createsuperuser", interactive=False, username="new", email=typed)
    assert (len(User.objects.with_address(typed)), mail.outbox) == (1, [])


def test_accounts_that_already_share_an_address_keep_working(admin_client, anna):
    twin = User.objects.create_user("twin", OLD.upper(), PASSWORD)
    assert edit_in_admin(admin_client, twin, first_name="Tina").status_code == 302
    signed_in = Client().post("/-/account/login/", {"login": "twin", "password": PASSWORD})
    assert signed_in["Location"] == "/-/links"
    assert works(reset_link(OLD))
    assert len(mail.outbox) == 2
