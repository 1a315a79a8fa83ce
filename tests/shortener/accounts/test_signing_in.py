import re
from datetime import UTC, datetime

import pytest
from allauth.account import app_settings
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from shortener.accounts import settings as account_settings
from shortener.accounts.models import CacheEntry
from shortener.identity.models import User
from shortener.links.models import Link
from shortener.screening import ratelimits
from tests.support.members import PASSWORD, add_second_factor, current_code, new_member

pytestmark = pytest.mark.django_db

FORMS = [("/-/account/login/", "login"), ("/admin/login/", "username")]
CODE_PAGE = "/-/account/2fa/authenticate/"


def is_signed_in(client):
    return client.get("/-/links").status_code == 200


@pytest.fixture
def staff():
    return new_member("staff", is_staff=True)


@pytest.fixture
def limits_on(settings):
    settings.PLAINLINK_RATE_LIMIT = True
    settings.ACCOUNT_RATE_LIMITS = account_settings._BY_ACCOUNT


@pytest.mark.parametrize(("path", "field"), FORMS)
def test_password_signs_in_and_a_wrong_one_does_not(client, staff, path, field):
    assert client.post(path, {field: "staff", "password": "wrong"}).context["form"].errors
    assert not is_signed_in(client)
    client.post(path, {field: "staff", "password": PASSWORD})
    assert client.get("/admin/").status_code == 200


@pytest.mark.parametrize("name", ["Moderators", "Help desk"])
def test_built_in_group_opens_the_admin_while_one_is_in_it(client, name):
    user = new_member("helper")
    user.groups.add(Group.objects.get(name=name), Group.objects.create(name="Press"))
    client.post("/admin/login/", {"username": "helper", "password": PASSWORD})
    assert client.get("/admin/shortener/link/").status_code == 200
    user.groups.remove(Group.objects.get(name=name))
    assert client.get("/admin/").status_code == 302


def test_admin_form_is_for_staff_only(client):
    new_member("plain")
    client.post("/admin/login/", {"username": "plain", "password": PASSWORD})
    assert not is_signed_in(client)


@pytest.mark.parametrize(("path", "field"), FORMS)
def test_password_alone_is_not_enough_with_a_second_factor(client, staff, path, field):
    secret = add_second_factor(staff)
    answer = client.post(path, {field: "staff", "password": PASSWORD, "next": "/admin/"})
    assert answer["Location"] == CODE_PAGE
    client.post(CODE_PAGE, {"code": "wrong"})
    assert not is_signed_in(client)
    assert client.get("/admin/").status_code == 302
    assert client.post(CODE_PAGE, {"code": current_code(secret)})["Location"] == "/admin/"
    assert client.get("/admin/").status_code == 200


def test_code_works_once_and_its_use_is_kept_in_the_database(staff):
    code = current_code(add_second_factor(staff))

    def sign_in():
        client = Client()
        client.post("/-/account/login/", {"login": "staff", "password": PASSWORD})
        client.post(CODE_PAGE, {"code": code})
        return is_signed_in(client)

    assert [sign_in(), sign_in()] == [True, False]
    # No worker's memory holds it: without the row, the code works again.
    CacheEntry.objects.all().delete()
    assert sign_in()


@pytest.mark.parametrize(("path", "field"), FORMS)
def test_sign_in_leads_to_no_other_site(client, staff, path, field):
    sent = {field: "staff", "password": PASSWORD, "next": "https://other.example/"}
    assert client.post(path, sent)["Location"] in ("/-/links", "/admin/")


@pytest.mark.parametrize(
    "path",
    [
        "/admin/login/",
        "/-/account/login/",
        "/-/account/signup/",
        "/-/account/password/reset/",
        "/-/account/reauthenticate/",
        "/-/account/oidc/sso/login/",
        CODE_PAGE,
    ],
)
def test_every_way_in_spends_the_same_limit(client, limits_on, monkeypatch, path):
    monkeypatch.setattr(ratelimits, "SIGN_IN", ratelimits.Limit("sign-in", 1, 10**9))
    assert client.post("/-/account/login/").status_code == 200
    answer = client.post(path)
    assert (answer.status_code, "Retry-After" in answer) == (429, True)
    assert client.post(path, REMOTE_ADDR="192.0.2.9").status_code != 429


def test_wrong_passwords_count_by_account_across_forms_and_addresses(client, staff, limits_on):
    for number in range(10):
        path, field = FORMS[number % 2]
        client.post(path, {field: "staff", "password": "no"}, REMOTE_ADDR=f"192.0.2.{number}")
    answer = client.post("/admin/login/", {"username": "staff", "password": PASSWORD})
    assert "Too many failed" in answer.text
    assert not is_signed_in(client)


def test_wrong_codes_count_by_account(client, staff, limits_on):
    secret = add_second_factor(staff)
    client.post("/-/account/login/", {"login": "staff", "password": PASSWORD})
    for number in range(10):
        client.post(CODE_PAGE, {"code": "x"}, REMOTE_ADDR=f"192.0.2.{number}")
    client.post(CODE_PAGE, {"code": current_code(secret)})
    assert not is_signed_in(client)


def test_signing_in_stores_no_address_or_browser(staff, limits_on, capsys):
    assert not any("/ip" in (rate or "") for rate in app_settings.RATE_LIMITS.values())
    client = Client(REMOTE_ADDR="198.51.100.77", HTTP_USER_AGENT="Telltale/1.0")
    for password in ("wrong", PASSWORD):
        client.post("/-/account/login/", {"login": "staff", "password": password})
    call_command("dumpdata", "shortener.CacheEntry", "shortener.User", "account", "admin")
    stored = capsys.readouterr().out + str([each.get_decoded() for each in Session.objects.all()])
    assert "allauth:rl" in stored
    assert not re.search(r"198\.51\.100|Telltale", stored)


@pytest.mark.parametrize(("mode", "made"), [("closed", 0), ("provider", 0), ("open", 1)])
def test_sign_up_with_a_password_only_where_open(client, settings, mode, made):
    assert settings.PLAINLINK_SIGNUP == "closed"
    settings.PLAINLINK_SIGNUP = mode
    sent = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}
    client.post(reverse("account_signup"), sent)
    assert User.objects.filter(is_staff=False).count() == made


def test_forgotten_password_is_reset_by_mail(client, settings, staff, mailoutbox):
    assert "sends no mail" in client.get("/-/account/password/reset/").text
    settings.PLAINLINK_SENDS_MAIL = True
    client.post("/-/account/password/reset/", {"email": staff.email}, HTTP_HOST="other.example")
    link = re.search(r"http://short\.example(/-/account/password/\S+)", mailoutbox[0].body)[1]
    new = "another phrase 8"
    fields = {"password1": new, "password2": new}
    done = client.post(client.get(link)["Location"], fields, follow=True)
    assert 'class="button" href="/-/account/login/"' in done.text
    assert client.login(username="staff", password=new)


def test_preview_and_redirect_are_the_same_for_a_member(signed_in, make_link):
    make_link(slug="x")
    # The preview tells the link's age, which must not move between the two visits.
    Link.objects.update(created_at=datetime(2020, 1, 1, tzinfo=UTC))
    for path in ("/x", "/x+", "/nothing"):
        theirs, anyones = signed_in.get(path), Client().get(path)
        assert theirs.content == anyones.content
        assert not theirs.cookies
        assert "Cookie" not in theirs.get("Vary", "")


@pytest.mark.parametrize("path", ["/-/account/delete", "/-/account/2fa/totp/activate/"])
def test_asking_for_the_password_again_stores_no_address_or_browser(staff, path):
    client = Client(REMOTE_ADDR="198.51.100.77", HTTP_USER_AGENT="Telltale/1.0")
    client.force_login(staff)
    question = client.post(path, {"username": "mistyped"})["Location"]
    assert not re.search(r"198\.51\.100|Telltale", str(Session.objects.get().get_decoded()))
    assert client.post(question, {"password": PASSWORD}).context["form"].errors


@pytest.mark.parametrize("page", ["/-/account/login/", "/admin/login/"])
@pytest.mark.parametrize("target", ["/-/go/x", "/a/../%2D/go/x", "http://short.example/-/go/x"])
def test_signing_in_cannot_be_made_to_press_a_previews_button(client, admin_user, page, target):
    name = admin_user.username
    fields = {"login": name, "username": name, "password": "password", "next": target}
    assert "go/x" not in client.post(page, fields)["Location"]
