import re

import pytest
from django.utils import timezone

from shortener.clicks.models import ClickTotal
from shortener.links.create import name_link
from shortener.links.models import Link

OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


@pytest.mark.parametrize(
    "path", ["/menu", "/menu/", "/menu.", "/menu)", "/MENU", "/Menu).", "/menu?x=1"]
)
def test_link_survives_the_sentence_around_it(make_link, client, path):
    link = make_link(slug="menu")
    response = client.get(path)
    assert (response.status_code, response["Location"]) == (302, link.url)


def test_long_parameters_and_many_blanks_are_forgiven(make_link, client):
    make_link(slug="menu")
    for path in ("/menu&fbclid=" + "x" * 2000, "/menu" + "%20" * 40):
        assert client.get(path).status_code == 302


def test_case_is_ignored_only_when_one_link_fits(make_link, client):
    for slug in ("aB", "Ab"):
        link = make_link(f"https://example.org/{slug}")
        name_link(link, slug)
        link.claim = None
        link.save()
    Link.objects.filter(slug="Ab").update(deleted_at=timezone.now())
    assert [client.get(path).status_code for path in ("/aB", "/Ab.", "/ab")] == [302, 410, 404]


@pytest.mark.parametrize(
    "path", ["/nothing", "/nothing+", "/%00", "/%ff", "/a%0Ab", "/" + "x" * 9000]
)
def test_unknown_link_gets_a_helpful_page(db, client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert "no such link" in response.text


@pytest.mark.parametrize(
    ("fact", "status", "words"),
    [
        ({"review_reason": "new"}, 403, "waiting for review"),
        ({"blocked_at": timezone.now()}, 410, "is blocked"),
        ({"expires_at": timezone.now()}, 410, "has expired"),
        ({"visits_left": 0}, 410, "used up"),
        ({"deleted_at": timezone.now()}, 410, "was deleted"),
    ],
)
def test_closed_link_says_why_and_hides_its_destination(make_link, client, fact, status, words):
    make_link("https://hidden.example/", slug="x")
    Link.objects.update(**fact)
    for path in ("/x", "/x+", "/-/go/x", "/expand?url=short.example/x"):
        response = client.get(path, headers=OUR_PAGE)
        caching = "private, max-age=0" if path.startswith("/expand") else "no-store"
        assert (response.status_code, response["Cache-Control"]) == (status, caching)
        assert words in response.text
        assert "hidden.example" not in response.text
        assert not response.cookies


def test_dangerous_link_shows_its_preview_first(make_link, client):
    link = make_link("https://pаypal.com/", slug="x")
    response = client.get("/x")
    assert (link.status, response.status_code) == ("warned", 200)
    assert 'href="/-/go/x"' in response.text
    assert client.get("/-/go/x", headers=OUR_PAGE)["Location"] == link.url


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Sec-Fetch-Site": "same-site", "Referer": "http://short.example/x+"}, 200),
        ({"Referer": "http://short.example.net/"}, 200),
        ({"Referer": "http://short.example/x+"}, 302),
    ],
)
def test_button_works_only_from_our_own_page(make_link, client, headers, status):
    make_link("https://pаypal.com/", slug="x")
    assert client.get("/-/go/x", headers=headers).status_code == status


def test_preview_sets_no_cookie_and_counts_no_click(make_link, client):
    make_link(slug="x")
    for path in ("/x+", "/x+.", "/expand?url=http://short.example/x"):
        response = client.get(path)
        assert response.status_code == 200
        assert not response.cookies
    assert not ClickTotal.objects.exists()


def test_chat_preview_does_not_spend_the_only_visit(make_link, client):
    make_link(slug="x", max_visits=1)
    client.head("/x")
    client.get("/x", HTTP_USER_AGENT="Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)")
    assert [client.get("/x").status_code for _ in range(2)] == [302, 410]


def test_preview_is_the_same_for_members_and_leaves_their_cookies_alone(
    make_link, client, member, settings
):
    make_link(slug="x", preview_first=True)
    paths = ["/x", "/x+", "/-/go/x", "/nothing", "/-/privacy"]
    anonymous = [client.get(path).text for path in paths]
    assert all(">Sign in</a>" in text for text in anonymous)
    client.force_login(member)
    assert [client.get(path).text for path in paths] == anonymous
    assert "Sign out" in client.get("/expand").text
    client.cookies[settings.SESSION_COOKIE_NAME] = "ended" * 6
    assert not any(client.get(path).cookies for path in paths)


def press_button(client, page, **headers):
    href = re.search(r'id="go"[^>]* href="([^"]*)"', page.text)[1]
    headers |= {"Referer": "http://short.example/x"}
    assert client.get(href, headers=headers).status_code == 302


@pytest.mark.parametrize("path", ["/x", "/x+", "/-/go/x"])
@pytest.mark.parametrize("fact", [{"preview_first": True}, {"warned_at": timezone.now()}])
def test_referring_site_alone_passes_through_the_preview(make_link, client, path, fact):
    link = make_link(slug="x")
    Link.objects.update(**fact)
    page = client.get(path, headers={"Referer": "https://inner.example.net/secret"})
    assert not page.cookies
    assert page.text.replace("?from=example.net", "", 1) == client.get(path).text
    press_button(client, page)
    press_button(client, page, **{"User-Agent": "curl/8"})
    press_button(client, client.get(path))
    assert list(link.referrers.values_list("site", "clicks")) == [("example.net", 1)]
    assert (link.total.clicks, link.total.bot_clicks) == (2, 1)


@pytest.mark.parametrize(
    "name",
    ["Call us", "<b>.net", "(automated)", "*", "www.example.net", "example.net/a", "a@example.net"]
    + ["192.0.2.1", "laptop.local", "\0", "a" * 400 + ".net"],
)
def test_button_passes_on_nothing_but_a_site(make_link, client, name):
    link = make_link(slug="x")
    assert client.get("/-/go/x", {"from": name}, headers=OUR_PAGE).status_code == 302
    assert (link.total.clicks, link.referrers.count()) == (1, 0)


def test_our_own_page_is_not_passed_on_as_a_referrer(make_link, client, settings):
    settings.PLAINLINK_URL = "https://example.edu/go"
    make_link(slug="x")
    assert "?from=" not in client.get("/x+", HTTP_REFERER="https://example.edu/go/-/links").text
    assert "?from=example.edu" in client.get("/x+", HTTP_REFERER="https://example.edu/news").text


def test_preview_shows_letters_but_leaves_invisible_characters_escaped(make_link, client):
    make_link("https://example.org/Grüße?q=%E2%80%AE", slug="x")
    text = client.get("/x+").text
    assert re.search(r'class="part path"[^>]*>/Grüße<', text)
    assert "\u202e" not in text
