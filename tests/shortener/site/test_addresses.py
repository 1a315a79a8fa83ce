from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test.utils import override_script_prefix
from django.urls import reverse

import urlcore
from shortener.web.addresses import absolute, own_path


@pytest.fixture(autouse=True)
def addresses(settings):
    settings.PLAINLINK_URL = "https://example.edu/go"
    settings.PLAINLINK_ALIASES = ["https://old.example", "https://example.edu/links"]


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("https://example.edu/go", ""),
        ("https://example.edu/go/gopher", "gopher"),
        ("https://example.edu/go/go/a//b/", "go/a//b/"),
        ("http://EXAMPLE.edu.:8080/%67o/m%C3%BC", "mü"),
        ("https://example.edu//go/menu", "menu"),
        ("https://example.edu/news%2F..%2Fgo/menu", "menu"),
        ("https://example.edu/links/menu", "menu"),
        ("https://old.example/gopher", "gopher"),
        ("https://old.example/go/menu", "menu"),
        ("https://example.edu/", None),
        ("https://example.edu/gopher", None),
        ("https://example.edu/news/go/menu", None),
        ("https://example.edu/go/../news", None),
        ("https://www.example.edu/go/menu", None),
        ("mailto:go@example.edu", None),
    ],
)
def test_only_our_part_of_a_host_is_our_own(address, path):
    assert own_path(urlcore.parse(address)) == path


def test_address_has_the_prefix_once_in_a_request_and_in_a_jobs_thread():
    def address():
        return absolute(reverse("go", args=["go"]))

    with override_script_prefix("/go/"), ThreadPoolExecutor() as job:
        assert address() == job.submit(address).result() == "https://example.edu/go/-/go/go"
