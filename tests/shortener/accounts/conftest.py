import pytest
from django.contrib.auth.models import Group


@pytest.fixture
def signed_in(client, member):
    client.force_login(member)
    return client


@pytest.fixture
def team(member):
    team = Group.objects.create(name="Press")
    member.groups.add(team)
    return team
