import re
from urllib.parse import urlsplit

import pytest
import requests
from allauth.socialaccount.models import SocialAccount
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured

from shortener.accounts.settings import _provider
from shortener.identity.models import User
from tests.support.members import add_second_factor
from tests.support.provider import Provider

pytestmark = pytest.mark.django_db

START = "/-/account/oidc/sso/login/"
NEW_PASSWORD = {"password1": "another phrase 8", "password2": "another phrase 8"}


@pytest.fixture
def provider(web, settings, monkeypatch):
    provider = Provider(web)
    for name, value in provider.variables.items():
        monkeypatch.setenv(name, value)
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": _provider()}}
    settings.PLAINLINK_SIGNUP = "provider"
    return provider


def round_trip(client, start=START):
    back = requests.get(client.post(start)["Location"], allow_redirects=False).headers["Location"]
    assert back.startswith(f"http://short.example{START}callback/?")
    return client.get(urlsplit(back)._replace(scheme="", netloc="").geturl())


def test_provider_makes_an_account_once_and_signs_it_in_again(client, provider):
    assert "Sign in with Campus" in client.get("/-/account/login/").text
    for _visit in range(2):
        assert round_trip(client)["Location"] == "/-/links"
        assert client.get("/-/links").status_code == 200
        client.logout()
    user = User.objects.get()
    assert (user.username, user.email, user.is_staff) == ("newcomer", "new@example.org", False)


def test_closed_sign_up_admits_only_connected_members(client, provider, settings, member):
    settings.PLAINLINK_SIGNUP = "closed"
    assert "Sign-up is closed" in round_trip(client).text
    client.force_login(member)
    round_trip(client, f"{START}?process=connect")
    client.logout()
    round_trip(client)
    assert client.get("/-/links").context["user"] == User.objects.get() == member


def test_same_name_or_address_does_not_open_an_existing_account(client, provider, member):
    provider.claims |= {"preferred_username": member.username, "email": member.email}
    round_trip(client)
    assert client.session.get("_auth_user_id") != str(member.pk)
    assert not member.socialaccount_set.exists()


def test_second_factor_is_asked_after_the_provider_too(client, provider, member):
    SocialAccount.objects.create(user=member, provider="sso", uid="41")
    add_second_factor(member)
    assert round_trip(client)["Location"] == "/-/account/2fa/authenticate/"
    assert client.get("/-/links").status_code == 302


def test_member_without_a_password_can_add_a_second_factor_and_leave(client, provider):
    round_trip(client)
    assert client.get("/-/account/2fa/totp/activate/").status_code == 200
    client.post("/-/account/delete", {"username": "newcomer"})
    assert not User.objects.exists()
    assert not SocialAccount.objects.exists()


def test_provider_only_account_cannot_set_or_reset_a_password(client, provider, mailoutbox):
    round_trip(client)
    mailoutbox.clear()
    assert "Change your password" not in client.get("/-/account/").text
    assert "cannot have a password" in client.get("/-/account/password/change/", follow=True).text
    assert client.post("/-/account/password/set/", NEW_PASSWORD).status_code == 403
    client.logout()
    asked = client.post("/-/account/password/reset/", {"email": "new@example.org"})
    assert (asked.status_code, mailoutbox) == (302, [])
    assert not User.objects.get().has_usable_password()


@pytest.mark.parametrize("connected", [False, True])
def test_reset_mail_gives_a_first_password_unless_the_provider_was_connected_since(
    client, provider, member, mailoutbox, connected
):
    client.post("/-/account/password/reset/", {"email": member.email})
    link = re.search(r"/-/account/password/\S+", mailoutbox[0].body)[0]
    if connected:
        SocialAccount.objects.create(user=member, provider="sso", uid="41")
    answer = client.post(client.get(link)["Location"], NEW_PASSWORD)
    assert answer.status_code == (403 if connected else 302)
    assert User.objects.get().has_usable_password() is not connected


def test_token_for_another_client_signs_no_one_in(client, provider):
    provider.audience = "another"
    assert round_trip(client).status_code == 401
    assert not User.objects.exists()


def test_claims_about_the_visitor_are_not_kept(client, provider):
    provider.claims["ipaddr"] = "198.51.100.77"
    for _visit in range(2):
        client.logout()
        round_trip(client)
        session = Session.objects.get().get_decoded()
        assert "198.51" not in f"{SocialAccount.objects.get().extra_data} {session}"
        assert "id_token" not in str(session)


def test_absent_provider_is_named_as_the_cause(client, provider, web):
    web.routes.clear()
    answer = client.post(START)
    assert (answer.status_code, "provider cannot be reached" in answer.text) == (503, True)


def test_issuer_without_a_client_stops_start_up(monkeypatch):
    monkeypatch.setenv("PLAINLINK_OIDC_ISSUER", "https://id.example.org")
    with pytest.raises(ImproperlyConfigured, match="PLAINLINK_OIDC_CLIENT_ID"):
        _provider()
