from datetime import UTC, datetime
from importlib import import_module

from allauth.socialaccount.models import SocialAccount
from django.apps import apps

from shortener.identity.models import User


def test_latest_sign_in_at_the_provider_is_carried_over(member):
    anna, latest = User.objects.create_user("anna"), datetime(2026, 5, 1, tzinfo=UTC)
    for uid, at in (("1", latest), ("2", latest.replace(month=1))):
        SocialAccount.objects.create(user=anna, provider="sso", uid=uid)
        SocialAccount.objects.filter(uid=uid).update(last_login=at)
    import_module("shortener.migrations.0009_directory").copy_latest_sign_ins(apps, None)
    stored = dict(User.objects.values_list("username", "provider_sign_in_at"))
    assert stored == {"anna": latest, "member": None}
