import pytest

from tests.support.browser_program import browser_program
from tests.support.webserver import WebServer


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def program(folder, chromium):
    """The address of a browser program that may reach 127.0.0.1 alone."""
    with browser_program(folder, "--chromium", chromium, "--watch-seconds", "0.5") as address:
        yield address


@pytest.fixture
def other():
    """A second site, which `program` may not reach."""
    with WebServer("127.0.0.2") as server:
        yield server
