import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
from django.db import connection
from django.test.utils import setup_databases
from django.utils import translation

from shortener.fetcher import Reach
from shortener.identity.actors import OPERATOR
from shortener.links.create import create_link
from shortener.links.domains import known
from shortener.site.secret_key.key_file import key_path
from tests.support.database import CLUSTER
from tests.support.server import BROWSER, TEST_SETTINGS, PreloadedServer, Server
from tests.support.webserver import WebServer


@pytest.fixture(autouse=True)
def no_domain_left_over(monkeypatch):
    """Start without domains, and read them only after a change, so that query counts are steady."""
    monkeypatch.setattr(known, "FRESH_SECONDS", 10**6)
    known.remember([], known.FRESH_SECONDS)


@pytest.fixture(autouse=True)
def no_language_left_over():
    """A request in German leaves that language active in the thread that the tests share."""
    translation.deactivate()


@pytest.fixture
def client(client):
    """Django's test client, which passes for a person's browser."""
    client.defaults["HTTP_USER_AGENT"] = BROWSER
    return client


@pytest.fixture
def make_link(db):
    def make(url="https://example.org/page", by=OPERATOR, **options):
        return create_link(url, by=by, **options)

    return make


@pytest.fixture
def member(django_user_model):
    return django_user_model.objects.create_user("member", "member@example.org")


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def openid(monkeypatch):
    """An OpenID Connect provider on loopback. Pass its `variables` to a server."""
    # Its libraries take long to import, and few tests need them.
    from tests.support.provider import Provider

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker, pytestconfig, tmp_path_factory):
    """Migrate the tests' database, and return a folder from which servers copy it as it is now.

    Migrating takes seconds, so each process does it once. The database is thrown away with its
    cluster or folder.
    """
    template = tmp_path_factory.mktemp("template")
    with django_db_blocker.unblock():
        setup_databases(verbosity=0, interactive=False, serialized_aliases=[])
        shutil.copy(key_path(), template)
        if cluster := pytestconfig.stash.get(CLUSTER, None):
            # PostgreSQL copies only a database that no one is connected to.
            connection.close()
            connection.close_pool()
            cluster.create_database("migrated", template=connection.settings_dict["NAME"])
        else:
            with closing(sqlite3.connect(template / "plainlink.sqlite3")) as copy:
                connection.ensure_connection()
                connection.connection.backup(copy)
    return template


@pytest.fixture(scope="session")
def new_server(django_db_setup, pytestconfig, tmp_path_factory):
    """Make a `Server` with a database of its own, of the kind under test.

    The database is a copy of a freshly migrated one. With `migrated=False` it has no tables.
    With `preloaded=False` the server starts through `serve`, as an operator's does.
    """
    cluster = pytestconfig.stash.get(CLUSTER, None)

    def make(*, migrated=True, preloaded=True, **options):
        folder = tmp_path_factory.mktemp("server")
        if migrated:
            shutil.copytree(django_db_setup, folder, dirs_exist_ok=True)
        if cluster:
            source = {"template": "migrated"} if migrated else {}
            options.setdefault("DATABASE_URL", cluster.create_database(folder.name, **source))
        return _server(folder, preloaded, options)

    return make


@pytest.fixture
def live(transactional_db, tmp_path, settings):
    """Start servers on the test's own database, so that the test can use models beside them."""
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor == "postgresql":
        url = "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**database)
    shared = {"DATABASE_URL": url, "PLAINLINK_SECRET_KEY": settings.SECRET_KEY}
    with ExitStack() as running:

        def start(*, preloaded=True, **options):
            return running.enter_context(_server(tmp_path, preloaded, shared | options))

        yield start


def _server(folder, preloaded, options):
    return (PreloadedServer if preloaded else Server)(folder, **TEST_SETTINGS | options)


@pytest.fixture(scope="session")
def chromium():
    # The headless shell is the same engine without the browser's own interface, and much quicker.
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        "Chromium is not on PATH."
    )


@pytest.fixture(scope="module")
def browser(chromium):
    """Chromium, unable to reach anything but loopback."""
    from playwright.sync_api import sync_playwright

    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=chromium, args=[loopback_only])


@pytest.fixture
def page(browser):
    with browser.new_context(user_agent=BROWSER) as context:
        yield context.new_page()


@pytest.fixture
def loopback(db, settings):
    """Let links and the fetcher reach the tests' own servers, and nothing else."""
    settings.PLAINLINK_INTRANET = True
    settings.PLAINLINK_FETCH = Reach.parse("127.0.0.1/32, 127.0.0.2/32")
