"""Refresh values and Location headers."""

import urlcore
from shortener.fetcher.results import Halt
from shortener.fetcher.targets import redirect_target, refresh_target

SEEDS = [
    b"0; url=https://example.org/a",
    b" 1.5 , URL = '../b?c'd",
    b'.5 "//example.net/\xff',
    b"3;urge",
    b"10",
    b"x; url=/a",
    b"//example.net/\xe4#top",
]
PAGE = urlcore.parse("https://example.org/dir/page?q#part")
BASE = urlcore.parse("https://example.com/base/")
SPACE = "\t\n\f\r "


def check(data):
    text = data.decode(errors="replace")
    found = refresh_target(text, PAGE, BASE)
    assert (found and found.href) == by_the_standard(text)
    try:
        target = redirect_target(PAGE, 302, [data])
    except Halt:
        return
    if target:
        assert target.href.isascii()
        assert "#" in target.href, "A redirect keeps the fragment."


def by_the_standard(text):
    """The HTML standard's steps one by one, where the product has a regular expression."""
    start = text.lstrip(SPACE)
    rest = start.lstrip("0123456789.")
    if rest == start or (rest and rest[0] not in f";,{SPACE}"):
        return None
    rest = rest.lstrip(SPACE)
    rest = (rest[1:] if rest.startswith((";", ",")) else rest).lstrip(SPACE)
    if rest[:3].lower() == "url" and rest[3:].lstrip(SPACE).startswith("="):
        rest = rest[3:].lstrip(SPACE)[1:].lstrip(SPACE)
    if rest.startswith(("'", '"')):
        rest = rest[1:].partition(rest[0])[0]
    try:
        return urlcore.parse(rest, BASE.href).href if rest else PAGE.href
    except urlcore.InvalidUrl:
        return None
