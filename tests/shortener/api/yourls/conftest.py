import pytest
from django.contrib.auth.models import Permission

from shortener.api.yourls.signatures import issue_signature


@pytest.fixture
def call(client, db):
    """Call as a visitor unless credentials are given. The answer is JSON unless told otherwise."""

    def post(action="", **parameters):
        return client.post("/yourls-api.php", {"action": action, "format": "json"} | parameters)

    return post


@pytest.fixture
def signed(call, member):
    signature = issue_signature(member)
    return lambda *action, **parameters: call(*action, signature=signature, **parameters)


@pytest.fixture
def other(django_user_model):
    return django_user_model.objects.create_user("other")


@pytest.fixture
def promote(member):
    return lambda: member.user_permissions.add(Permission.objects.get(codename="moderate_link"))


@pytest.fixture
def limits_on(settings, monkeypatch):
    """With the clock held, so that no test straddles two windows."""
    settings.PLAINLINK_RATE_LIMIT = True
    monkeypatch.setattr("time.time", lambda: 1_800_000_000.0)
