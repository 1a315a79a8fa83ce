"""One suite for the three ways to an answer: Django alone, the lane through ASGI, its shortcut."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import Client, override_settings
from django.urls import get_resolver, set_script_prefix
from django.utils import timezone

from shortener.identity.actors import OPERATOR
from shortener.links.create import create_link, name_link
from shortener.links.models import Link
from shortener.links.naming.slugs import is_route
from shortener.web.headers import security_headers
from tests.support.server import BROWSER, PreloadedServer

PAST = timezone.now() - timedelta(days=1)
LINKS = {
    "menu": {},
    "Grüße": {},
    "talks/2024": {},
    "v1.2": {},
    "end.": {},
    "end": {},
    "50%": {},
    "aB": {},
    "Ab": {"deleted_at": PAST},
    "later": {"expires_at": PAST + timedelta(days=9)},
    "over": {"expires_at": PAST},
    "blocked": {"blocked_at": PAST},
    "ruled": {"rule_verdict": "block"},
    "pending": {"review_reason": "new"},
    "warned": {"warned_at": PAST},
    "first": {"preview_first": True},
    "limited": {"max_visits": 999, "visits_left": 999},
    "spent": {"max_visits": 1, "visits_left": 0},
    "healthz": {},
    "end ": {},
    "end&x=1": {},
    "end+&x=1": {},
    "q&a": {},
}
REDIRECTS = {
    **dict.fromkeys(["/menu", "/menu/", "/menu.", "/MENU)", "/menu?x=1", "/%6Denu"], "menu"),
    **dict.fromkeys(["/Gr%C3%BC%C3%9Fe", "/Gru%CC%88%C3%9Fe", "/GR%C3%9CSSE"], "Grüße"),
    **dict.fromkeys(["/talks/2024", "/Talks/2024/", "/talks%2F2024"], "talks/2024"),
    **{f"/{slug}": slug for slug in ("v1.2", "end", "end.", "aB", "later", "limited")},
    "/50%25": "50%",
    **dict.fromkeys(["/menu%20", "/menu%C2%A0", "/Menu%E2%80%8B.", "/me%C2%ADnu%0D%0A"], "menu"),
    **dict.fromkeys(["/menu&fbclid=1", "/menu/&amp;utm_term=a+b", "/menu%3Fa=1&b=2"], "menu"),
    "/end%20": "end ",
    "/end&x=1": "end&x=1",
    "/end+&x=1": "end+&x=1",
    "/q&a&fbclid=1": "q&a",
}
PAGES = {
    **dict.fromkeys(["/menu+", "/menu%2B", "/warned", "/first", "/healthz"], 200),
    **dict.fromkeys(["/menu+%20", "/menu%20+", "/menu+%E2%80%8B", "/menu+&fbclid=1"], 200),
    **dict.fromkeys(["/menu&more", "/menu%20card", "/%20", "/&a=1", "/+"], 404),
    "/pending": 403,
    **dict.fromkeys(["/nothing", "/ab", "/talks", "/%00", "/%ff", "/a%0Ab", "/" + "x" * 900], 404),
    **dict.fromkeys(["/Ab", "/over", "/blocked", "/BLOCKED.", "/ruled", "/spent"], 410),
}
COMPARED = [*security_headers(), "Cache-Control", "Location", "Set-Cookie"]


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker, tmp_path_factory):
    """A server under a path prefix, on the test's own database and outside any transaction."""
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor == "postgresql":
        url = "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**database)
    with django_db_blocker.unblock():
        with PreloadedServer(
            tmp_path_factory.mktemp("site"),
            prefix="/go",
            DATABASE_URL=url,
            PLAINLINK_SECRET_KEY=settings.SECRET_KEY,
        ) as server:
            for number, (slug, facts) in enumerate(LINKS.items()):
                link = create_link(f"https://example.org/{number}?a=%zz|^", by=OPERATOR)
                name_link(link, slug)
                link.claim = None
                link.save()
                Link.objects.filter(pk=link.pk).update(**facts)
            yield server
        call_command("flush", interactive=False)


@contextmanager
def under_prefix(server):
    prefixed = {"FORCE_SCRIPT_NAME": "/go", "STATIC_URL": "/go/static/"}
    origins = [server.url.removesuffix("/go")]
    with override_settings(PLAINLINK_URL=server.url, CSRF_TRUSTED_ORIGINS=origins, **prefixed):
        set_script_prefix("/go")
        yield
    set_script_prefix("/")


def answers(server, path, method="GET", **headers):
    with under_prefix(server):
        response = Client().generic(method, path, headers={"User-Agent": BROWSER, **headers})
    found = [(response.status_code, response.headers, response.content)]
    # The first visit fills the cache, and only a kept connection takes the shortcut.
    for more in ({}, {}, {"Connection": "close"}):
        answer = server.request(path, method=method, headers=headers | more)
        found.append((answer.status, answer.headers, answer.body))
    return found


def essentials(found):
    return {(status, *map(headers.get, COMPARED)) for status, headers, _body in found}


@pytest.mark.parametrize("method", ["GET", "HEAD"])
@pytest.mark.parametrize(("path", "slug"), REDIRECTS.items())
def test_redirect_is_the_same_on_every_way(site, path, slug, method):
    [(status, *headers)] = essentials(answers(site, path, method))
    url = Link.objects.get(slug=slug).url
    assert (status, headers) == (302, [*security_headers().values(), "no-store", url, None])


@pytest.mark.parametrize(("path", "expected"), PAGES.items(), ids=lambda value: str(value)[:20])
def test_page_is_the_same_on_every_way(site, path, expected):
    [(status, *headers)] = essentials(answers(site, path))
    assert (status, headers) == (expected, [*security_headers().values(), "no-store", None, None])


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("de-AT,de;q=0.9,en;q=0.5", "de"), ("fr,en;q=0.1", "en"), (";", "en")],
)
def test_unknown_link_page_is_the_same_in_each_language(site, accepted, language):
    found = answers(site, "/nothing", **{"Accept-Language": accepted})
    [(body, stated, _type)] = {
        (body, headers["Content-Language"], headers["Content-Type"]) for _, headers, body in found
    }
    assert stated == language
    assert f'<html lang="{language}">'.encode() in body
    assert b'href="/go/static/' in body


@pytest.mark.parametrize(
    "path", ["/menu+", "/warned", "/first", "/-/go/first", "/Gr%C3%BC%C3%9Fe+"]
)
@pytest.mark.parametrize(
    "sent",
    [
        {},
        {"Accept-Language": "de-AT,en;q=0.5", "Referer": "https://news.example.net/a"},
        {"Cookie": "sessionid=x", "Sec-Fetch-Site": "cross-site"},
    ],
)
def test_preview_is_the_same_on_every_way(site, path, sent):
    _in_test, *served = found = answers(site, path, **sent)
    assert len({body for _status, _headers, body in found}) == 1
    by_django = site.request(f"{path}.", headers=sent)
    head = site.request(path, method="HEAD", headers=sent)
    assert head.body == b""
    for headers in [head.headers, *(headers for _status, headers, _body in served)]:
        assert all_but_date(headers) == all_but_date(by_django.headers)


def all_but_date(headers):
    return {(name.lower(), value) for name, value in headers.items()} - {
        ("date", headers["date"]),
        ("connection", "close"),
    }


def test_button_is_the_same_on_every_way(site):
    ours = {"Referer": f"{site.url}/warned"}
    [(status, *headers)] = essentials(answers(site, "/-/go/warned?from=example.net", **ours))
    url = Link.objects.get(slug="warned").url
    assert (status, headers) == (302, [*security_headers().values(), "no-store", url, None])


def test_cached_preview_hides_no_route_and_no_language_cookie(site):
    answers(site, "/healthz+")
    assert "example.org" not in site.request("/healthz").text
    german = site.request("/healthz+", headers={"Cookie": "django_language=de"})
    assert german.headers["Content-Language"] == "de"


def test_other_methods_are_refused_on_every_way(site):
    assert {status for status, *_ in answers(site, "/menu", "POST")} == {405}


@pytest.mark.django_db  # Without one such mark, pytest-django makes no database for `site`.
def test_lane_leaves_every_route_to_django():
    def routes(patterns, start=""):
        for pattern in patterns:
            route = start + str(pattern.pattern).lstrip("^").replace("\\", "").rstrip("$")
            inner = getattr(pattern, "url_patterns", None)
            yield from [route] if inner is None else routes(inner, route)

    *own, _visit = routes(get_resolver().url_patterns)
    assert [route for route in own if route and not is_route(route)] == []
