"""A copy of the database gives nobody a second factor."""

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes

from shortener.accounts.sign_in.factor_secrets import encrypt_stored_factors
from tests.support.members import PASSWORD, add_second_factor, current_code, new_member


@pytest.fixture
def anna(db):
    return new_member("anna")


def sign_in(client, code):
    prompt = client.post("/-/account/login/", {"login": "anna", "password": PASSWORD})
    return client.post(prompt.url, {"code": code})


def test_secret_and_seed_are_stored_encrypted(client, anna, monkeypatch):
    monkeypatch.setattr(RecoveryCodes, "generate_seed", lambda: "5eed" * 20)
    secret = add_second_factor(anna)
    RecoveryCodes.activate(anna)
    stored = str(list(Authenticator.objects.values_list("data")))
    assert secret not in stored
    assert "5eed5eed" not in stored
    sign_in(client, current_code(secret))
    assert client.session["_auth_user_id"] == str(anna.pk)


def test_codes_that_an_older_node_stored_work_before_and_after_they_are_encrypted(anna):
    data = {"seed": "5eed" * 20, "used_mask": 1}
    factor = Authenticator.objects.create(user=anna, type="recovery_codes", data=data)
    codes = factor.wrap().get_unused_codes()
    for _run in range(2):
        encrypt_stored_factors()
        factor.refresh_from_db()
        assert factor.data["seed"] != data["seed"]
        assert factor.wrap().get_unused_codes() == codes


def test_factor_under_another_key_lets_nobody_in_and_says_why(client, anna, settings):
    secret = add_second_factor(anna)
    settings.SECRET_KEY = "another key"
    assert "cannot be read" in sign_in(client, current_code(secret)).text
    assert "_auth_user_id" not in client.session


def test_secret_is_not_readable_in_the_session_while_it_is_set_up(client, anna):
    client.force_login(anna)
    client.post("/-/account/reauthenticate/", {"password": PASSWORD})
    page = "/-/account/2fa/totp/activate/"
    secret = client.get(page).context["form"].secret
    assert secret not in str(dict(client.session))
    client.post(page, {"code": current_code(secret)})
    client.logout()
    sign_in(client, current_code(secret))
    assert client.session["_auth_user_id"] == str(anna.pk)
