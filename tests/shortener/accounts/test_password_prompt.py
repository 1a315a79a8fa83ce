import time

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.contrib.sessions.models import Session
from django.test import Client

from shortener.identity.members import has_second_factor
from shortener.identity.models import User
from tests.support.members import PASSWORD, add_second_factor, current_code, new_member

pytestmark = pytest.mark.django_db

SETUP, DELETE = "/-/account/2fa/totp/activate/", "/-/account/delete"
PROMPT = "/-/account/reauthenticate/"


@pytest.fixture
def anna(client):
    user = new_member("anna")
    client.force_login(user)
    return user


def answer(client, question):
    return client.post(question["Location"], {"password": PASSWORD})


def pass_time(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_new_address_is_kept_without_anything_about_the_visitor(client, anna, mailoutbox):
    client.cookies["other"] = "telltale"
    fields = {"email": "new@example.org", "action_add": "", "csrfmiddlewaretoken": "telltale"}
    visitor = {"REMOTE_ADDR": "198.51.100.77", "HTTP_USER_AGENT": "telltale"}
    question = client.post("/-/account/email/", fields, **visitor)
    stored = str(Session.objects.get().get_decoded())
    assert "telltale" not in stored
    assert "198.51" not in stored
    client.post(question["Location"], {"password": "wrong"})
    assert not mailoutbox
    answer(client, question)
    assert [mail.to for mail in mailoutbox] == [["new@example.org"]]


@pytest.mark.parametrize("is_right", [True, False])
def test_scanned_secret_and_its_code_outlast_the_prompt(client, anna, monkeypatch, is_right):
    client.post(PROMPT, {"password": PASSWORD})
    secret = client.get(SETUP).context["form"].secret
    pass_time(monkeypatch, 600)
    question = client.post(SETUP, {"code": current_code(secret) if is_right else "wrong"})
    pass_time(monkeypatch, 200)
    page = answer(client, question)
    assert has_second_factor(anna) == is_right
    if is_right:
        assert totp.decrypt(anna.authenticator_set.get(type="totp").data["secret"]) == secret
    else:
        assert secret in page.text
        assert secret in client.get(SETUP).text


@pytest.mark.parametrize("later", [DELETE, f"{PROMPT}?next={SETUP}"])
def test_form_given_up_at_the_prompt_is_not_sent_after_a_later_one(client, anna, later):
    client.post(DELETE, {"username": "anna"})
    prompt = client.get(later).get("Location", later)
    assert client.post(prompt, {"password": PASSWORD})["Location"] in (DELETE, SETUP)
    assert User.objects.exists()


def test_code_passes_the_prompt_too_and_both_code_pages_mention_recovery_codes(client, anna):
    secret, visitor = add_second_factor(anna), Client()
    fields = {"login": "anna", "password": PASSWORD}
    assert "recovery codes" in visitor.post("/-/account/login/", fields, follow=True).text
    client.post(DELETE, {"username": "anna"})
    prompt = f"/-/account/2fa/reauthenticate/?next={DELETE}"
    assert "recovery codes" in client.get(prompt).text
    client.post(prompt, {"code": current_code(secret)})
    assert not User.objects.exists()


def test_nothing_is_kept_for_someone_who_is_signed_out(client):
    assert client.post(SETUP, {"code": "1"})["Location"].startswith("/-/account/login/")
    assert "127.0.0.1" not in str([session.get_decoded() for session in Session.objects.all()])


def test_secret_that_was_set_up_leaves_the_session(client, anna):
    client.post(PROMPT, {"password": PASSWORD})
    secret = client.get(SETUP).context["form"].secret
    client.post(SETUP, {"code": current_code(secret)})
    assert has_second_factor(anna)
    assert secret not in str(Session.objects.get().get_decoded())
