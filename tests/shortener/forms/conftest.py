import pytest
from django.test import Client


@pytest.fixture
def person(db):
    """A client that must pass the CSRF check, as a browser must."""
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def administrator(person, admin_user):
    person.force_login(admin_user)
    return person
