from xml.etree import ElementTree

import pytest
from django.db import OperationalError, connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shortener.api.yourls.endpoint import ACTIONS
from shortener.links.models import Link


def test_xml_is_the_default_and_get_works_like_post(client, make_link):
    make_link("https://example.org/?a&b", slug="a")
    answer = client.get("/yourls-api.php", {"action": "expand", "shorturl": "a"})
    root = ElementTree.fromstring(answer.content)
    assert answer["Content-Type"] == "application/xml; charset=utf-8"
    assert (root.tag, root.findtext("longurl")) == ("root", "https://example.org/?a&b")


def test_users_text_stays_text_in_xml(signed):
    title = "]]></title><script xmlns='http://www.w3.org/1999/xhtml'>&amp; Grüße 🌻</script>"
    signed("shorturl", url="example.org", title=title)
    root = ElementTree.fromstring(signed("stats", limit=1, format="xml", callback=title).content)
    assert root.findtext("links/link_1/title") == root.findtext("callback") == title


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=60)
@given(st.sampled_from(list(ACTIONS)), st.text("<&]>\0\x0b\uffff\r/%:a1é"))
def test_any_text_gets_well_formed_xml(signed, action, text):
    names = ["keyword", "title", "shorturl", "filter", "start", "callback"]
    answer = signed(action, url="example.org", format="xml", **dict.fromkeys(names, text))
    assert answer.status_code < 500
    assert ElementTree.fromstring(answer.content).find("callback") is not None


@pytest.mark.parametrize("name", ["simple", "txt"])
@pytest.mark.parametrize(
    ("action", "parameters", "status", "text"),
    [
        ("shorturl", {"url": "example.net", "keyword": "b"}, 200, "http://short.example/b"),
        ("shorturl", {}, 400, ""),
        ("expand", {"shorturl": "a"}, 200, "https://example.org/page"),
        ("expand", {"shorturl": "b"}, 404, "not found"),
        ("db-stats", {}, 200, "Need either XML or JSON format for stats"),
        ("version", {}, 200, "1.10.4"),
        ("delete", {}, 400, 'Unknown or missing "action" parameter'),
    ],
)
def test_plain_answers(signed, make_link, name, action, parameters, status, text):
    make_link(slug="a")
    answer = signed(action, format=name, **parameters)
    assert (answer.status_code, answer.text) == (status, text)
    assert answer["Content-Type"] == "text/plain; charset=utf-8"


def test_jsonp_is_refused_before_anything_happens(signed):
    answer = signed("shorturl", url="example.org", format="jsonp", callback="show")
    assert answer.status_code == 400
    assert "JSONP is not supported" in answer.json()["message"]
    assert not Link.objects.exists()


def test_database_failure_is_answered_in_the_clients_format(call):
    def away(*arguments):
        raise OperationalError

    with connection.execute_wrapper(away):
        answer = call("expand", shorturl="a")
    assert (answer.status_code, answer.json()["code"]) == (503, "error:db")
