import pytest

from urlcore import DANGEROUS_SCHEMES, MAX_LENGTH, InvalidUrl, Policy, normalize

PAGE = "https://example.org/a"
ACCEPTED = {
    f"“{PAGE}”": PAGE,
    f"„{PAGE}“": PAGE,
    f"« {PAGE} »": PAGE,
    f"'{PAGE}'": PAGE,
    f"\ufeff\u202a{PAGE}\u202c\u3000\r\n": PAGE,
    "<example.org/a>": PAGE,
    "https:/example.org/a": PAGE,
    "https:example.org/a": PAGE,
    "https:\\\\example.org\\a": PAGE,
    "https://@example.org:/a": PAGE,
    "https://exam\u00adple.org/a": PAGE,
    "https://exam\nple.org/a": PAGE,
    "example.org:443/a": PAGE,
    "https://\nwww.example.org": "https://www.example.org/",
    "https://www.\nexample.org/a": "https://www.example.org/a",
    "https://www.exam\nple.org/a": "https://www.example.org/a",
    "example.org.": "https://example.org./",
    "müller.de:8080": "https://xn--mller-kva.de:8080/",
    "8.8.8.8:53/x": "https://8.8.8.8:53/x",
    "[2606:2800::1]:8080": "https://[2606:2800::1]:8080/",
    "example.org?mail=a@example.net": "https://example.org/?mail=a@example.net",
    "https://example.org/❤\ufe0f ": "https://example.org/%E2%9D%A4%EF%B8%8F",
    "https://example.org/\ud800": "https://example.org/%EF%BF%BD",
    "https://example.org/my file.zip": "https://example.org/my%20file.zip",
    "https://example.org/?q=visit example.net": "https://example.org/?q=visit%20example.net",
    "https://example.org/?q=see www.example.net": "https://example.org/?q=see%20www.example.net",
    f"{PAGE}?to=\nhttps://example.net/": f"{PAGE}?to=https://example.net/",
}
UNTOUCHED = [
    f"{PAGE}.",
    f"{PAGE}'",
    f"{PAGE}?",
    f"{PAGE}#",
    f"{PAGE}[.]b?c=(dot)",
    f"{PAGE}%00%0d%0a%zz",
    f"{PAGE}?urls=https://a.example,https://b.example",
    "https://web.archive.org/web/2020id_/http://example.org/",
    "https://example.org:65535/",
    "https://local.example.org/",
    "https://r3---sn-a.example.org/",
    f"https://{'a' * 63}.{'b' * 63}.{'c' * 63}.{'d' * 57}.org./",
    PAGE.ljust(MAX_LENGTH, "a"),
]
REFUSED = {
    "empty": ["", "\u200b\u00a0\n", "<>", '" "'],
    "too-long": [PAGE.ljust(MAX_LENGTH + 1, "a"), PAGE + "ä" * 3000, "ä" * 10**6],
    "dangerous-scheme": [
        "\x01javascript:alert(1)",
        "java\0script:alert(1)",
        "java\u200bscript:alert(1)",
        "ｊａｖａｓｃｒｉｐｔ：alert(1)",
        "jav&#x61;script:alert(1)",
        "%6Aavascript:alert(1)",
        "<VBScript:x>",
        "view-source:https://example.org",
        "blob:https://example.org/1",
        "filesystem:https://example.org/t/a",
        "file:80",
        "file://[",
        "data:,a https://example.org",
    ],
    "scheme-not-allowed": [
        "intranet:8080",
        "C:\\notes.txt",
        "about:blank",
        "com.example.app:/cb",
        "sip:a@b.org",
        "com.example.notes:open",
    ],
    "credentials": [
        "https://bank.com@mafia.net",
        "https://:x@mafia.net",
        "bank.com:x@mafia.net",
        "anna@mafia.net",
        "anna:x@mafia.net",
        "https://bank.com%2F@mafia.net",
        "https://a@b@mafia.net",
        "https://bank.com∕a@mafia.net",
    ],
    "invalid-host": [
        "https://",
        "https://?a",
        "https://" + "".join(map(chr, range(0x4E00, 0x6000))),
        "https://exa mple.org",
        "https://.example.org",
        "https://example.org..",
        "https://example.org,",
        "https://*.example.org",
        "http://1.2.3.256",
        "http://1.2.3.4.5",
        "http://[::1",
        "http://[fe80::1%25eth0]",
        "http://2606:2800::1/",
        "https://a\u200db.org",
        "https://a／b.org",
        f"https://{'ü' * 60}.de",
        f"https://{'a.' * 126}org",
        "https://a\u202eb.org",
    ],
    "invalid-port": [
        "https://example.org:-1",
        "https://example.org:http",
        "example.org:99999",
        "example.org:abc",
        "http://[::1]:x",
        "https://example.org:" + "9" * 5000,
    ],
    "private-host": [
        "localhost:8080",
        "LOCALHOST.",
        "a.localhost",
        "printer.local.",
        "db.internal",
        "nas.lan",
        "home.arpa",
        "a.home.arpa",
        "ⓛocalhost",
        "127.1",
        "0x7f.1",
        "0177.0.0.1",
        "0",
        "１２７。０。０。１",
        "%31%32%37.0.0.1",
        "[::1]",
        "[::]",
        "[64:ff9b::a00:1]",
    ],
    "control-character": [
        f"{PAGE}\x7fb",
        f"{PAGE}\x85b",
        f"{PAGE}\x0bb",
        "https://exa\x1bmple.org",
    ],
    "several-urls": [
        f"{PAGE}\n{PAGE}b",
        f"{PAGE}\t{PAGE}b",
        f"{PAGE}, {PAGE}b",
        f"{PAGE},{PAGE}b",
        f"{PAGE}{PAGE}b",
        f"{PAGE}?a=1 and {PAGE}",
        f"{PAGE}\u00a0www.example.net",
        f"<{PAGE}> <{PAGE}>",
        f"{PAGE}/{PAGE}/",
        "example.org example.net",
        "example.org/a example.net/b",
        "https://example.orghttps://example.net",
        "example.org\nexample.net",
        f"example.net/b {PAGE}",
    ],
    "malformed": [
        "/a/b",
        "../a",
        "?q=1",
        "#top",
        "\\\\server\\share",
        "hello world",
        "https://\u200bhttps://example.org",
        f"<<{PAGE}>>",
    ],
}
REPAIRABLE = [
    "htps://example.org/a",
    "ttps://example.org/a",
    "htttps://example.org/a",
    "https//example.org/a",
    "https;//example.org/a",
    "https: //example.org/a",
    "https:// example.org/a",
    "://example.org/a",
    f"https://{PAGE}",
    f"http://{PAGE}",
    "http://https//example.org/a",
    f"Link: {PAGE}",
    f"see {PAGE}.",
    f"({PAGE})",
    f"[text]({PAGE})",
    f"<{PAGE}",
    f"<URL:{PAGE}>",
    "https://example,org/a",
    "https://example..org/a",
    "hxxps://example[.]org/a",
    "hxxps://example.org/a",
    "example(dot)org/a",
    "https[://]example.org/a",
    "example[.]org/a",
    "https[:]//example.org/a",
    "hXXps[:]//example{.}org/a",
    "https/example.org/a",
]


def short(value):
    return ascii(value)[:50]


def refusal(text, *policy):
    with pytest.raises(InvalidUrl) as caught:
        normalize(text, *policy)
    return caught.value


@pytest.mark.parametrize(("text", "href"), ACCEPTED.items(), ids=short)
def test_pasted_text_becomes_the_address_that_was_meant(text, href):
    assert normalize(text).href == href


@pytest.mark.parametrize("href", UNTOUCHED, ids=short)
def test_an_odd_but_valid_address_is_not_damaged(href):
    assert normalize(href).href == href


@pytest.mark.parametrize(
    ("code", "text"), [(code, text) for code, texts in REFUSED.items() for text in texts], ids=short
)
def test_a_refusal_names_its_cause(code, text):
    assert refusal(text).code == code


@pytest.mark.parametrize("text", REPAIRABLE)
def test_a_repair_is_suggested_and_never_applied(text):
    assert f"Did you mean {PAGE} ?" in refusal(text).message


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("http%3a%2f%2fexample.org%2fa", "http://example.org/a"),
        ("https%3A%2F%2Fexample.org%2F%3Fq%3Da%2526b", "https://example.org/?q=a%26b"),
        ("https%253A%252F%252Fexample.org%252Fa", "https://example.org/a"),
        ("https%3A//example.org/a%3Fb", "https://example.org/a?b"),
        ("https:%2F%2Fexample.org", "https://example.org/"),
        ("%68%74%74%70%3a%2f%2f%61%2e%64%65", "http://a.de/"),
        ("<www.example.org%2Fa>", "https://www.example.org/a"),
    ],
)
def test_a_percent_encoded_address_is_refused_as_such_and_offered_decoded(text, meant):
    error = refusal(text)
    assert error.code == "invalid-host"
    assert "is percent-encoded" in error.message
    assert f"Did you mean {meant} ?" in error.message


def test_a_decoded_address_is_not_offered_if_it_would_be_refused():
    assert "Did you mean" not in refusal("https%3A%2F%2Fann%3Asecret%40example.org").message


def test_credentials_name_the_real_host_and_not_the_password():
    message = refusal("http://www.hausbank.com:geheim@mafia.net").message
    assert "mafia.net" in message
    assert "geheim" not in message


@pytest.mark.parametrize("scheme", sorted(DANGEROUS_SCHEMES))
def test_no_policy_allows_a_dangerous_scheme(scheme):
    assert refusal(f"{scheme}://example.org/", Policy([scheme])).code == "dangerous-scheme"


def test_a_policy_can_allow_other_schemes():
    policy = Policy(iter(["MAILTO:", "tel", "notesapp", "ssh"]))
    for href in ("mailto:a@example.org?subject=Hi", "tel:5550100", "notesapp://open?id=12"):
        assert normalize(href, policy).href == href
    assert refusal(PAGE, policy).code == "scheme-not-allowed"
    assert refusal("ssh://10.0.0.1", policy).code == "private-host"
    assert refusal("ssh://0x7f.1", policy).code == "private-host"


def test_an_intranet_accepts_private_hosts_and_nothing_else_more():
    intranet = Policy(allow_private=True)
    assert normalize("localhost:8080/a", intranet).href == "https://localhost:8080/a"
    assert refusal("http://a:b@wiki/", intranet).code == "credentials"
    assert refusal("http://a..lan/", intranet).code == "invalid-host"
    assert "Did you mean https://wiki:8080/ ?" in refusal("wiki:8080", intranet).message
