import pytest
from django.utils.html import escape

from shortener.links.models import Link
from shortener.links.pages.views import EXAMPLES

pytestmark = pytest.mark.django_db


def test_result_shows_both_links_and_what_changed(client):
    page = client.post("/", {"url": " www.müller.de", "slug": "m"}, follow=True).text
    assert "http://short.example/m<" in page
    assert "http://short.example/m+<" in page
    assert "xn--mller-kva.de" in page
    assert "Before" in page


def test_reloading_the_result_makes_no_second_link(client):
    result = client.post("/", {"url": "example.org"})["Location"]
    assert [client.get(result).status_code for _ in range(2)] == [200, 200]
    assert Link.objects.count() == 1


@pytest.mark.parametrize(
    ("url", "slug", "cause"),
    [
        ("http://bank.com:x@mafia.net/<b>", "mine", "mafia.net"),
        ("example.org", 'a"b', "cannot contain"),
        ("example.org", "admin", "reserved"),
    ],
)
def test_refusal_names_its_cause_and_keeps_what_was_typed(client, url, slug, cause):
    response = client.post("/", {"url": url, "slug": slug})
    assert cause in str(response.context["form"].errors)
    assert f'value="{escape(url)}"' in response.text
    assert f'value="{escape(slug)}"' in response.text
    assert not Link.objects.exists()


@pytest.mark.parametrize(
    ("url", "code"), [("", "empty"), ("example.org/a\0b", "control-character")]
)
def test_form_gives_the_same_refusals_as_the_api(client, url, code):
    assert client.post("/", {"url": url}).context["form"].has_error("url", code)


def test_examples_show_a_clean_link_a_warning_and_a_refusal(client):
    for _label, example in EXAMPLES:
        assert f'value="{escape(example)}"' in client.get("/", {"url": example}).text
        client.post("/", {"url": example})
    assert [link.status for link in Link.objects.order_by("pk")] == ["active", "warned"]


def test_tracking_parameters_go_only_when_asked(client):
    url = "https://example.org/?a=%2520+b&utm_source=x&tag[]=1#top"
    client.post("/", {"url": url})
    page = client.post("/", {"url": url, "remove_tracking": "on"}, follow=True).text
    stored = [link.url for link in Link.objects.order_by("pk")]
    assert stored == [url, "https://example.org/?a=%2520+b&tag[]=1#top"]
    assert "removed these tracking parameters: utm_source" in page


def test_short_link_ignores_the_host_header(client):
    page = client.post("/", {"url": "example.org"}, follow=True, HTTP_HOST="other.example").text
    assert "http://short.example/" in page
    assert "other.example" not in page
