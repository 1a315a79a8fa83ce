import pytest

from urlcore import parse, tracking_parameters, without_tracking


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
