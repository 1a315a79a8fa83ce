import pytest
from django.contrib.auth.models import Group
from django.test import Client

from shortener.identity.actors import Actor
from tests.support.members import bearer, new_member
from tests.support.server import BROWSER

SECRET = "https://zq-host.example.org/zq-path.exe?utm_zq=zq-query#zq-end"
OURS = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture
def owner(member):
    return Actor(member)


@pytest.fixture
def moderator(db):
    user = new_member("mod-erator")
    user.groups.add(Group.objects.get(name="Moderators"))
    return user


@pytest.fixture
def signed_in(member):
    client = Client(HTTP_USER_AGENT=BROWSER)
    client.force_login(member)
    return client


@pytest.fixture
def api(member):
    """Call the API as `member`, or as another `user`."""

    def call(method, path, body=None, user=member):
        send = getattr(Client(), method)
        headers = bearer(user) if user else {}
        return send(f"/api/v1/{path}", body, content_type="application/json", headers=headers)

    return call
