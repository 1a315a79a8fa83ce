import pytest

from tests.browser.watch import Watch

# A page that works under a prefix nearly always works without one, so that variant can wait for CI,
# and one kind of database is enough for it.
NO_PREFIX = pytest.param("", marks=[pytest.mark.slow, pytest.mark.database_independent])


@pytest.fixture(params=[NO_PREFIX, "/go"], ids=["root", "prefix"])
def site(request, live, browser, page, monkeypatch):
    """Start a `Server` on the test's database, once without and once with a path prefix.

    The test fails if a page of that server breaks its Content Security Policy, raises a script
    error or leaves the prefix, in `page` or in any context that the test opens itself.
    """
    watch = Watch()
    watch.attach(page.context)
    new_context = browser.new_context
    monkeypatch.setattr(
        browser, "new_context", lambda **options: watch.attach(new_context(**options))
    )

    def start(**options):
        server = live(**{"prefix": request.param, "PLAINLINK_INTRANET": "on"} | options)
        watch.prefixes[server.port] = server.prefix
        return server

    yield start
    # Playwright delivers events only while a call waits for the browser.
    browser.new_browser_cdp_session().detach()
    assert not watch.faults, "\n".join(watch.faults)
