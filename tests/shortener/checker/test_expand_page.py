import json
import re
from html import unescape

import pytest
from django.core.management import call_command
from django.utils.html import strip_tags

from shortener.screening import ratelimits
from tests.support.server import ROOT

pytestmark = pytest.mark.django_db

CASES = [
    case["input"]
    for name in ("destinations", "findings")
    for case in json.loads((ROOT / f"tests/cases/{name}.json").read_text())
]


def words(response):
    return " ".join(unescape(strip_tags(response.text)).split())


def test_every_case_is_explained_and_never_linked(client):
    for text in CASES:
        response = client.post("/expand", {"url": text})
        assert response.status_code == 200, text
        assert not response.cookies
        assert all(to.startswith("/") for to in re.findall(r'href="([^"]*)"', response.text)), text


def test_answer_names_the_real_site_and_masks_the_password(client):
    page = words(
        client.post("/expand", {"url": "http://www.bank.com:geheim@mafia.net/a?b=1+2&b=3"})
    )
    assert page.index("This link goes to mafia.net") < page.index("How this address works")
    assert "geheim" not in page
    assert "Address: hxxp://www[.]bank[.]com:••••@mafia[.]net/a" in page
    assert "b 1 2 3" in page


def test_defanged_input_is_restored_as_a_visible_step(client):
    page = words(client.post("/expand", {"url": "hxxps://example[.]org"}))
    assert "This link goes to example.org" in page
    assert "Beforehxxps://example[.]org" in page


def test_wrapped_link_names_both_sites(client):
    page = words(client.get("/expand", {"url": "google.com/url?q=https://example.org/"}))
    assert "This link goes to example.org by way of google.com" in page


def test_relative_reference_is_resolved_against_its_base(client):
    page = words(client.get("/expand", {"url": "../c", "base": "https://example.org/a/b/"}))
    assert "Resulthttps://example.org/a/c" in page


def test_every_example_leads_to_a_lesson(client):
    examples = re.findall(r'href="(\?[^"]*)"', client.get("/expand").text)
    assert len(examples) > 5
    for query in examples:
        assert "How this address works" in client.get(f"/expand{unescape(query)}").text


def test_only_an_explicit_post_makes_a_request(client, loopback, web):
    start = web.redirect("/a", web.page("/b", "<title>Your <b>bank</b></title>"))
    client.get("/expand", {"url": start, "follow": "1"})
    assert "one-time link" in client.post("/expand", {"url": start}).text
    assert web.targets == []
    page = client.post("/expand", {"url": start, "follow": "1"})
    assert web.targets == ["/a", "/b"]
    assert "The page calls itself “Your <b>bank</b>”. That is its own claim" in words(page)
    assert "<b>" not in page.text


def test_block_rule_comes_first_in_the_answer(client):
    call_command("block", "--domain", "bad.example")
    response = client.post("/expand", {"url": "google.com/url?q=https://www.bad.example/"})
    page = words(response)
    assert page.index(response.context["assessment"].block_notice) < page.rindex(
        "This link goes to"
    )


def test_following_too_often_still_explains_the_address(
    client, loopback, web, settings, monkeypatch
):
    settings.PLAINLINK_RATE_LIMIT = True
    monkeypatch.setattr(ratelimits, "FOLLOW", ratelimits.Limit("follow", 0))
    response = client.post("/expand", {"url": web.url(), "follow": "1"})
    assert (response.status_code, web.targets) == (429, [])
    assert "too many requests" in response.text
    assert "This link goes to 127.0.0.1" in words(response)


def test_percent_encoded_address_is_named_as_such_wherever_it_is_entered(client):
    question = {"url": "http%3a%2f%2fexample.org%2fa"}
    for path in ("/", "/expand"):
        assert "is percent-encoded" in words(client.post(path, question))
    problem = client.post("/api/v1/links", question, "application/json").json()
    assert problem["code"] == "invalid-host"
    assert "is percent-encoded" in problem["detail"]


def test_our_other_pages_are_explained_like_any_address(client):
    assert client.post("/expand", {"url": "short.example/-/privacy"}).status_code == 200


@pytest.mark.parametrize("text", ["www.paypa1.com/login", "paypa1.com/login", "paypa1.com"])
def test_base_left_over_does_not_turn_a_site_into_a_path(client, text):
    page = words(client.post("/expand", {"url": text, "base": "https://example.org/a/"}))
    assert "This link goes to paypa1.com" in page
    assert "so we ignored the address of the page" in page


@pytest.mark.parametrize("text", ["readme.md", "images/a.com", "./www.paypa1.com/", "index.html"])
def test_base_applies_to_a_path_and_is_not_offered_again(client, text):
    response = client.post("/expand", {"url": text, "base": "https://example.org/a/"})
    assert "This link goes to example.org" in words(response)
    assert not response.context["next_form"]["base"].value()
