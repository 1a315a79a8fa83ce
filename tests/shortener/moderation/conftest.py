import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone


@pytest.fixture
def staff_client(django_user_model):
    def sign_in(group):
        user = django_user_model.objects.create_user(group, "staff@example.org", is_staff=True)
        user.groups.add(Group.objects.get(name=group))
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def moderator(staff_client):
    return staff_client("Moderators")


@pytest.fixture
def decide(moderator):
    """Press a button in the queue, and return the page that follows."""

    def press(do, view="", **fields):
        fields = {"do": do, "seen_at": timezone.now().isoformat(), **fields}
        return moderator.post(f"/admin/decide/{view}", fields, follow=True)

    return press
