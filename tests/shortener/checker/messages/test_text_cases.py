"""Whole texts, pages and mails from `tests/cases/messages/`, which are model-labelled."""

import pytest

from tests.shortener.checker.messages.answers import urls
from tests.support.server import ROOT

PARCEL = "https://parcel.example.org/track/some/long/path/that/goes/on/and/on/for/a/while/x"


@pytest.fixture
def check_case(check_file):
    return lambda name: check_file((ROOT / "tests/cases/messages" / name).read_bytes(), name)


@pytest.mark.parametrize(
    ("name", "links"),
    [
        ("forum.txt", {"http://www.example.org/", "https://example.net/a"}),
        ("number-below.txt", {PARCEL}),
        ("cut-off.html", {"https://example.org/"}),
    ],
)
def test_exactly_the_written_links_are_found(check_case, name, links):
    assert urls(check_case(name)) == links


@pytest.mark.parametrize(
    ("name", "level"), [("outlook-banner.txt", "note"), ("newsletter.eml", "warning")]
)
def test_honest_mail_raises_no_alarm(check_case, name, level):
    assert check_case(name)["level"] == level
