import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR
from shortener.links.change import delete_link
from shortener.links.naming import slugs


def refusal_code(make_link, slug):
    with pytest.raises(Refusal) as caught:
        make_link(slug=slug)
    assert caught.value.field == "slug"
    return caught.value.code


def test_random_slug_avoids_characters_that_are_easily_misread(make_link):
    assert re.fullmatch("[2-9a-hjkmnp-z]{8}", make_link().slug)


def test_random_slug_that_is_taken_is_drawn_again(make_link, monkeypatch):
    make_link(slug="abcdefgh")
    monkeypatch.setattr(slugs, "random_slug", iter(["abcdefgh", "23456789"]).__next__)
    assert make_link().slug == "23456789"


@pytest.mark.parametrize(
    "slug", ["Menu", "a_b-9", "Grüße", "меню", "हिन्दी", "น้ำ", "予約", "x" * 100]
)
def test_chosen_slug_keeps_its_case_and_script_and_works(make_link, client, slug):
    link = make_link(slug=slug)
    assert link.slug == slug
    assert client.get(link.short_url)["Location"] == link.url


def test_slug_is_stored_composed_and_found_either_way(make_link, client):
    decomposed = unicodedata.normalize("NFD", "menü")
    assert make_link(slug=decomposed).slug == "menü"
    assert client.get(f"/{decomposed}").status_code == 302


@pytest.mark.parametrize(
    "slug",
    [
        "a b",
        "a?",
        "a/",
        "a.",
        "a+",
        "🌻",
        "a\0",
        "\ud800",
        "\u0301a",
        "a\u200b",
        "\u3164",
        "a\ufe0f",
    ]
    + ["x" * 101, "a" + "\u0301" * 100_000],
    ids=lambda slug: ascii(slug[:8]),
)
def test_unfit_slug_is_refused(make_link, slug):
    assert refusal_code(make_link, slug) == "invalid-slug"


@pytest.mark.parametrize(
    "slug", ["admin", "Admin", "аdmin", "api", "expand", "healthz", "static", "-"]
)
def test_route_is_reserved(make_link, slug):
    assert refusal_code(make_link, slug) == "reserved-slug"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("menu", "menu"),
        ("menu", "MENU"),
        ("über", "ÜBER"),
        ("paypal", "раураl"),
        ("hello", "he11o"),
    ],
)
def test_slug_may_not_differ_by_case_or_look_alone(make_link, first, second):
    make_link(slug=first)
    assert refusal_code(make_link, second) == "slug-taken"


def test_deleted_slug_is_never_given_away(make_link):
    delete_link(make_link(slug="menu"), by=OPERATOR)
    assert refusal_code(make_link, "menu") == "slug-taken"


def test_race_for_one_slug_gives_one_link_and_clear_refusals(live):
    server = live(workers=2)

    def claim(number):
        body = {"url": f"https://example.org/{number}", "slug": ["race", "RACE"][number % 2]}
        return server.request("/api/v1/links", body=body)

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(claim, range(8)))
    [winner] = [answer for answer in answers if answer.status == 201]
    assert [a.json()["code"] for a in answers if a is not winner] == ["slug-taken"] * 7
    assert server.visit("race").headers["Location"] == winner.json()["url"]
