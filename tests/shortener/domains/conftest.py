import pytest

from shortener.identity.actors import Actor
from tests.shortener.domains.steps import GO, add_domain
from tests.shortener.transfer.conftest import importlinks as importlinks


@pytest.fixture
def go(db):
    return add_domain(f"https://{GO}")


@pytest.fixture
def twins(go, make_link, member):
    """A member's link `help` on the main domain, and another on the second."""
    return [
        make_link(f"https://example.org/{page}", Actor(member), slug="help", domain=domain)
        for page, domain in [("main", ""), ("go", GO)]
    ]
