import pytest

from shortener.identity.actors import Actor
from shortener.links.filtering import narrow
from shortener.links.models import Link
from shortener.moderation.search import matching


def found_by_moderator(text):
    return {link.slug for link in Link.objects.filter(matching(text))}


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("Übung", "übung"),
        ("übung", "ÜBUNG"),
        ("U\u0308bung", "übung"),
        ("Übung", "u\u0308bung"),
        ("Straße", "STRASSE"),
        ("STRASSE", "straße"),
        ("Maßstab", "MASSSTAB"),
        ("NewsSite", "newssite"),
        ("Οδός", "ΟΔΌΣ"),
        ("Москва", "мОСКВА"),
        ("İzmir", "izmir"),
        ("izmir", "İZMİR"),
        ("c++(50%)[a]\\d{2}$", "C++(50%)[A]\\D{2}$"),
    ],
)
def test_titles_and_tags_are_found_in_any_case(make_link, stored, typed):
    make_link(slug="titled", title=f"Die {stored}en")
    make_link(slug="tagged", tags=[stored])
    make_link(slug="inside", tags=[f"2026 {stored}en"])
    make_link(slug="other", title="Ubung", tags=["c"])
    everything = {"titled", "tagged", "inside"}
    assert {link.slug for link in narrow(Link.objects.all(), q=typed)} == everything
    assert found_by_moderator(typed) == everything
    assert [link.slug for link in narrow(Link.objects.all(), tag=typed)] == ["tagged"]


def test_word_as_long_as_a_title_is_found_and_a_longer_one_is_not(make_link):
    make_link(title="Ü" * 500)
    assert [narrow(Link.objects.all(), q="ü" * n).count() for n in (500, 501, 2000)] == [1, 0, 0]


def test_address_is_found_in_another_case(make_link):
    link = make_link("https://example.org/Übung")
    assert list(narrow(Link.objects.all(), q="übung")) == [link]


def test_owner_or_domain_is_not_mixed_with_titles_that_mention_it(make_link, django_user_model):
    owner = django_user_model.objects.create_user("Özlem")
    make_link("https://example.net/", Actor(owner), slug="owned")
    make_link(slug="about", title="Özlem warns of example.net")
    for text in ("özlem", " ÖZLEM ", "example.net"):
        assert found_by_moderator(text) == {"owned"}
        assert found_by_moderator(f"title:{text}") == {"about"}
    assert found_by_moderator("title:") == set()


def test_common_word_finds_every_link(make_link, monkeypatch):
    monkeypatch.setattr("shortener.moderation.search.FEW_MATCHES", 2)
    slugs = {make_link(title="Annual report").slug for _ in range(3)}
    assert found_by_moderator("REPORT annual") == slugs
