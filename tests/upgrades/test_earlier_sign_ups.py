from importlib import import_module

import pytest
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore

from shortener.identity.models import User
from tests.support.members import PASSWORD, new_member

migration = import_module("shortener.migrations.0031_earlier_sign_ups")


@pytest.mark.parametrize(
    ("signup", "marked"), [("open", {"rector", "walk-in"}), ("provider", {"rector"})]
)
def test_members_whom_no_one_else_named_are_marked(admin_client, settings, signup, marked):
    settings.PLAINLINK_SIGNUP = signup
    new_member("walk-in")
    added = {"username": "added", "password1": PASSWORD, "password2": PASSWORD}
    assert admin_client.post("/admin/shortener/user/add/", added).status_code == 302
    for name, sent in (("anna", "anna"), ("rector", "mallory")):
        claims = {"userinfo": {"preferred_username": sent}}
        user = User.objects.create_user(name)
        SocialAccount.objects.create(user=user, provider="sso", uid=sent, extra_data=claims)
    migration.mark_chosen_names(apps, None)
    assert {user.username for user in User.objects.filter(chose_own_name=True)} == marked


def test_session_loses_its_totp_secret_and_nothing_else(db):
    session = SessionStore()
    session.update({"_auth_user_id": "1", "mfa.totp.secret": "A", "offered_totp_secret": "A"})
    session.save()
    migration.remove_totp_secrets_from_sessions(apps, None)
    assert dict(SessionStore(session.session_key).items()) == {"_auth_user_id": "1"}
