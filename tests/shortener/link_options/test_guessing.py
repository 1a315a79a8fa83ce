"""Wrong passwords are limited, and right ones are never counted."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from shortener.identity.actors import OPERATOR, Actor
from shortener.links.access.guessing import require_password
from shortener.links.change import change_link
from shortener.screening import ratelimits
from shortener.screening.models import RateCount
from tests.shortener.link_options.conftest import SECRET
from tests.shortener.redirects.stored import query

LIMITS = ("WRONG_PASSWORDS", "WRONG_PASSWORDS_FOR_LINK", "WRONG_PASSWORDS_ANYWHERE")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def send(make_link, client, settings, monkeypatch):
    """Sends a password from the address with this number, and counts the statuses."""
    for slug in "ab":
        make_link(SECRET, by=OPERATOR, slug=slug, password="right")
    settings.PLAINLINK_RATE_LIMIT = True
    for name in LIMITS:
        monkeypatch.setattr(ratelimits, name, replace(getattr(ratelimits, name), seconds=10**8))

    def send(number, password, times=1, slug="a"):
        sent = {"data": {"password": password}, "REMOTE_ADDR": f"203.0.113.{number}"}
        return Counter(client.post(f"/-/go/{slug}", **sent).status_code for _ in range(times))

    return send


def test_right_passwords_are_not_counted(send):
    assert send(1, "right", 45) == {303: 45}
    assert not RateCount.objects.exists()


def test_guesses_at_one_link_close_no_other(send):
    assert send(1, "wrong", 45) == {403: 40, 429: 5}
    assert send(1, "right") == {429: 1}
    assert send(1, "right", slug="b") == {303: 1}


def test_five_guessers_are_stopped_while_others_may_still_mistype(send):
    assert [send(number, "wrong", 41)[403] for number in range(5)] == [40, 40, 5, 5, 5]
    assert (send(9, "wrong", 2), send(9, "right")) == ({403: 2}, {303: 1})


def test_guesses_from_all_addresses_together_are_bounded(send, client):
    allowed = [40, 40, *[5] * 8, *[1] * 80]
    for number, times in enumerate(allowed):
        assert send(number, "wrong", times + 1) == {403: times, 429: 1}
    refused = client.post("/-/go/a", {"password": "right"}, REMOTE_ADDR="203.0.113.200")
    assert (refused.status_code, "Retry-After" in refused) == (429, True)
    assert "Too many wrong passwords were tried for this link" in refused.text


def test_one_address_cannot_guess_at_link_after_link(send, monkeypatch):
    limit = replace(ratelimits.WRONG_PASSWORDS_ANYWHERE, count=3)
    monkeypatch.setattr(ratelimits, "WRONG_PASSWORDS_ANYWHERE", limit)
    assert send(1, "wrong", 2) + send(1, "wrong", 2, slug="b") == {403: 3, 429: 1}


def test_a_password_that_was_right_is_wrong_once_it_is_changed(make_link, client):
    link = make_link(SECRET, by=OPERATOR, slug="a", password="old")
    require_password(link, "old", Actor())
    change_link(link, by=OPERATOR, password="new")
    assert client.post("/-/go/a", {"password": "old"}).status_code == 403


def test_sixty_people_behind_one_address_get_through_together(new_server):
    with new_server(workers=2, PLAINLINK_RATE_LIMIT="on") as server:
        slug = server.shorten("https://example.org/")
        # A real, slow hash makes the crowd arrive while the first check is still running.
        slow = PBKDF2PasswordHasher().encode("right", "0123456789abcdef")
        query(server, f"UPDATE shortener_link SET password_hash = '{slow}'")

        def unlock(_number):
            return server.request(f"/-/go/{slug}", body="password=right", headers=FORM).status

        with ThreadPoolExecutor(60) as pool:
            assert Counter(pool.map(unlock, range(60))) == {303: 60}
