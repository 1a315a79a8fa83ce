import json

import pytest

from shortener.checker.messages.pasted import is_one_address
from shortener.checker.messages.text_links import links_in_text
from tests.support.server import ROOT

LONG = "https://example.org/newsletter/2026/december/a-rather-long-name-of-a-page"


def found(text):
    return [each.address for each in links_in_text(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pay at dhl-fee.top/x7, or www.example.org.", ["dhl-fee.top/x7", "www.example.org"]),
        ("Go to example.com! Or:müller.de", ["example.com", "müller.de"]),
        ("(see https://a.org/x_(y)), *https://b.org/*", ["https://a.org/x_(y)", "https://b.org/"]),
        ("hxxps[:]//a[.]org/x and b (dot) zip", ["https://a.org/x", "b.zip"]),
        ("at 203.0.113[.]7 or 203.0.113.8/a", ["203.0.113.7", "203.0.113.8/a"]),
        ("clickhttps://%65vil.org/ http://[::1]/", ["https://%65vil.org/", "http://[::1]/"]),
        ("see www.mu\u0308ller.de/a", ["www.mu\u0308ller.de/a"]),
        ("Now.https://a_b.org/", ["https://a_b.org/"]),
        ("https://a.org/x,https://b.org/y", ["https://a.org/x", "https://b.org/y"]),
        ("https://a.org/?to=https://b.org/", ["https://a.org/?to=https://b.org/"]),
        ("请访问https://a.org/x，或者b.com/y", ["https://a.org/x", "b.com/y"]),
        ("Open bank.com@evil.org/login", ["bank.com@evil.org/login"]),
        ("ev\u200bil.org/a and javascript:alert(1)", ["evil.org/a", "javascript:alert(1)"]),
        ("https://a.org/?x=3D1&y=\n=3D2 ok", ["https://a.org/?x=1&y=2"]),
        ("Amazon.De or Netflix-Billing.Top", ["Amazon.De", "Netflix-Billing.Top"]),
        ("👉https://a.org👈🏽 ›b.org/x‹ c.org/🎉", ["https://a.org", "b.org/x", "c.org/🎉"]),
        ("[url]https://a.org/x[/url][br]www.b.org/y[BR]Bye", ["https://a.org/x", "www.b.org/y"]),
        ('[URL="https://a.org/?x[]=1"]see\nthis[/URL]', ["https://a.org/?x[]=1"]),
        ("[b]a.org/x[/b][img]https://b.org/y.png[/img]", ["a.org/x", "https://b.org/y.png"]),
        (
            "[*]https://a.org/x[*]https://b.org/y[color=red]!",
            ["https://a.org/x", "https://b.org/y"],
        ),
        ("see https://a.org/?f[color]=1&g[b][0]=2", ["https://a.org/?f[color]=1&g[b][0]=2"]),
        ("see https://bank.com[b]@evil.org/", ["https://bank.com[b]@evil.org/"]),
        ("[https://a.org/logo.png]Welcome", ["https://a.org/logo.png"]),
        ("see https://a.org/Rock’n’Roll_1–2・l·l", ["https://a.org/Rock’n’Roll_1–2・l·l"]),
        ("see https://bank.com．evil｡org/", ["https://bank.com．evil｡org/"]),
        ("Dr.med. Meier, Müller GmbH & Co.KG", []),
        ("report.pdf setup.py a.zip README.md v1.2.3 10.0.19041.1 1.2.3.4 e.g. 3.50", []),
        ("ann.de@example.org, <bo@mail.example.com>, mailto:cy@example.org", []),
        ("It was late.So we left. Data: none. C:\\tools\\run.com /etc/app.io https://", []),
    ],
)
def test_links_are_told_from_other_text(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{LONG}\n/more?id=7 and so on", f"{LONG}/more?id=7"),
        (f"> > {LONG}\r\n> > s/a8Kq2\r\n> > Thanks", f"{LONG}s/a8Kq2"),
        ("See <https://example.org/a\n  long\n  path> now", "https://example.org/alongpath"),
        ("https://example.org/a?x=1&\ny=2", "https://example.org/a?x=1&y=2"),
        ("https://example.org/sign-\nin", "https://example.org/sign-in"),
        ("Go to https://www.exam\nple.org/a", "https://www.example.org/a"),
        ("Go to bank.com.sign-\nin.org/a", "bank.com.sign-in.org/a"),
        ("Go to example[.]org/a?x=1&\ny=2", "example.org/a?x=1&y=2"),
        ("https://www.bank.com\n.evil.org/a", "https://www.bank.com.evil.org/a"),
        ("https://a.org/?url=\nhttps://b.org/", "https://a.org/?url=https://b.org/"),
    ],
)
def test_broken_link_is_joined(text, expected):
    assert found(text) == [expected]


@pytest.mark.parametrize("link", [LONG, f"{LONG}/", f"{LONG}?t=YQ==", "https://example.org"])
@pytest.mark.parametrize(
    "line",
    ["Thanks", "and more", "Grüße,", "and/or", "24/7 help", "12.03.2026", "-- ", "a@b.org", "NOW"]
    + ["© 2026", "• Two", "👉 Now", "„Danke“", "$25 off", "+49 30 1234", "20457 Hamburg", "MfG"]
    + ["PayPal Service", "iPhone", "Kundennummer:4711", "-----Original Message-----", "[cid:a1]"]
    + ["00340434161094042557", "123456 is your code", "302-1234567-7654321", "#47110", "471100."],
)
def test_ordinary_next_line_is_not_joined(link, line):
    assert found(f"{link}\n{line}") == [link]


@pytest.mark.parametrize("line", ["RFC-2119 Key words", "SharedMIMEShared", "A4_size"])
def test_address_that_ends_with_a_files_name_is_whole(line):
    assert found(f"{LONG}.html\n{line}") == [f"{LONG}.html"]


@pytest.mark.parametrize("first", [LONG, f"{LONG}?t=YQ==", "https://example.org"])
@pytest.mark.parametrize("second", ["https://b.org/a", "www.b.org", "b.org/a?x=1", "b.org"])
def test_link_on_the_next_line_stays_its_own(first, second):
    assert found(f"{first}\n{second}") == [first, second]


@pytest.mark.parametrize(
    "line", ["b[.]org/a", "(b.org/a)", "Web:b.org/a", "Leave<b.org/a>", "[Leave](b.org/a)"]
)
def test_link_inside_the_first_word_of_the_next_line_is_not_swallowed(line):
    assert list(links_in_text(f"{LONG}\n{line}")) == [(LONG, ()), ("b.org/a", ())]


@pytest.mark.parametrize(
    "text",
    [
        "",
        " <https://example.org/a>\r\n",
        "https://example.org/a\r\nb/c",
        "https://example.org/My Annual Report.pdf",
        "https://example.org/?q=two more words",
        "https://exa mple.org",
        "https://a.org/?to=\nb.org/a",
        "view-source:https://example.org/",
        "https://bank.com   @evil.org/",
        "hxxps://example [.] org",
        "javascript:open('https://example.org', 1)",
        "tel:+1 555 0100",
        "(https://example.org)",
        "nonsense",
    ],
)
def test_one_address_is_no_message(text):
    assert is_one_address(text)


@pytest.mark.parametrize(
    "text",
    [
        "Hello Mum, this is my new number",
        "DHL: pay at dhl-fee.top/x",
        "info:pay at dhl-fee.top/x",
        "Data: see example.org",
        "https://example.org urgent",
        "https://a.org/x\nb[.]org",
        "www.bank.com<https://b.org/x>",
        "[bank.com](https://b.org/x)",
        "Zahlen:https://b.org/x",
        "https://example.org ann@example.net",
        "https://example.org/a is your link",
        "https://example.org/a\nThanks",
        "https://a.org/ https://b.org/",
        "https://a.org/,https://b.org/",
        "请访问https://a.org/x",
        "[url=https://a.org/x]more[/url]",
        "https://a.org/x\n00340434161094042557",
        '<a href="https://example.org/">x</a>',
    ],
)
def test_anything_more_is_a_message(text):
    assert not is_one_address(text)


def test_every_address_that_we_would_shorten_is_one_address():
    cases = json.loads((ROOT / "tests/cases/destinations.json").read_text())
    accepted = [case["input"] for case in cases if case.get("url")]
    assert accepted
    assert [text for text in accepted if not is_one_address(text)] == []


@pytest.mark.parametrize("mark", [*"،؛؟۔।॥։።፣၊။។།：．｡､》』〉〕］｝…", "——"])
@pytest.mark.parametrize("link", ["https://a.org", "https://a.org/x?y=1", "a.org/x"])
def test_address_ends_at_the_punctuation_of_any_script(link, mark):
    assert found(f"{link}{mark}شكرا") == [link]


def test_forum_link_keeps_the_site_that_its_text_names():
    text = "[url=https://a.org/x][b]paypal.com[/b][/url] b.org[url=https://c.org/][/url]"
    assert list(links_in_text(text)) == [
        ("https://a.org/x", ("paypal.com",)),
        ("b.org", ()),
        ("https://c.org/", ()),
    ]
