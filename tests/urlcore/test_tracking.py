import pytest

from urlcore import parse, tracking_parameters, without_tracking
from urlcore.words import data_rows


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("?utm_source=a&t[]=%7e+b&&x&fbclid=1#top?utm_a=1", "?t[]=%7e+b&&x#top?utm_a=1"),
        ("?UTM_Medium=a&gclid", ""),
        ("?utm%5Fsource=a#", "#"),
        ("?si=1&to=utm_source&ref=a&", "?si=1&to=utm_source&ref=a&"),
        ("?", "?"),
    ],
)
def test_only_tracking_parameters_are_removed(before, after):
    assert (
        without_tracking(parse(f"https://example.org/{before}")).href
        == f"https://example.org/{after}"
    )


def test_each_name_is_listed_once_and_short_ones_only_on_their_site():
    assert tracking_parameters(parse("https://youtu.be/x?si=1&t=5&utm_a=1&si=2")) == ["si", "utm_a"]


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ("www.amazon.co.uk/dp/1?pd_rd_w=a&tag=a-21&qid=2&gclid=3", ["pd_rd_w", "qid", "gclid"]),
        ("amazon.github.io/?pd_rd_w=a&qid=2", []),
        ("example.org/?ref=a&source=b&id=c&sig=d&token=e&cid=f&campaign=g&feature=h", []),
    ],
)
def test_names_that_may_select_a_page_stay(address, names):
    assert tracking_parameters(parse(f"https://{address}")) == names


def test_every_listed_name_is_written_so_that_it_is_found():
    for place, *names in data_rows("tracking_parameters.txt"):
        host = "example.org" if place == "*" else place.replace("*", "de")
        assert tracking_parameters(parse(f"https://{host}/?{'&'.join(names)}")) == names
