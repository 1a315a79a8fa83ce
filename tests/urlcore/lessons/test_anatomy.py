import pytest

from urlcore import anatomy


def test_a_full_address_is_taken_apart():
    lesson = anatomy(
        "http://anna:geheim@www.demo.com:8080/a%2Fb/ä/file.php?t=1&t=x+y&p=%2B&e&utm_id=1#k"
    )
    assert [fact.code for fact in lesson.facts] == [
        "iri",
        "scheme",
        "tuple",
        "name",
        "chosen",
        "fragment",
    ]
    assert lesson.origin.value == "http://www.demo.com:8080"
    assert lesson.path.segments == ("a/b", "ä", "file.php")
    assert (lesson.path.folder, lesson.path.file_name) == ("/a%2Fb/ä/", "file.php")
    assert [(row.name, row.values, row.is_tracking) for row in lesson.query] == [
        ("t", ("1", "x y"), False),
        ("p", ("+",), False),
        ("e", ("",), False),
        ("utm_id", ("1",), True),
    ]
    assert "never sends" in lesson.fragment.explanation
    assert "geheim" not in repr(lesson)


def test_the_uri_is_strict_ascii_and_the_iri_readable():
    lesson = anatomy("https://müller.de/ä|100%?a[]=1#b#c")
    assert lesson.uri == "https://xn--mller-kva.de/%C3%A4%7C100%25?a%5B%5D=1#b%23c"
    assert lesson.iri == "https://müller.de/ä|100%?a[]=1#b#c"


@pytest.mark.parametrize(
    ("text", "kind", "host", "port"),
    [
        ("urn:isbn:3772305989", "urn", None, None),
        ("mailto:a@example.org", "url", None, None),
        ("file:///C:/a.txt", "url", None, None),
        ("javascript:alert(1)", "url", None, None),
        ("ftp://3276204226/", "url", "ipv4", "21"),
        ("ws://[::1]/", "url", "ipv6", "80"),
        ("https://drücker.local/", "iri", "local-name", "443"),
    ],
)
def test_refused_addresses_are_explained_too(text, kind, host, port):
    lesson = anatomy(text)
    assert lesson.kind.code == kind
    assert (lesson.host_kind and lesson.host_kind.code) == host
    assert (lesson.port and lesson.port.value) == port


def test_an_unparsable_address_still_has_its_parts():
    lesson = anatomy("https://a:geheim@exa mple.org:99999/p")
    assert lesson.analysis.error.code == "invalid-host"
    assert "".join(part.text for part in lesson.parts) == "https://a:••••@exa mple.org:99999/p"
    assert [note.character for note in lesson.characters] == [" "]


def test_an_international_name_is_followed_label_by_label():
    lesson = anatomy("https://Faß。ＤＥ/")
    assert [(row.typed, row.mapped, row.ascii, row.idna2003) for row in lesson.labels] == [
        ("Faß", "faß", "xn--fa-hia", "fass"),
        ("ＤＥ", "de", "de", "de"),
    ]
    assert (lesson.idna2003.code, lesson.idna2003.value) == ("different", "fass.de")


def test_each_special_character_has_its_status_under_both_rfcs():
    notes = anatomy("https://example.org/a ü|\u202e%41\\b?'").characters
    assert [(n.character, n.status, n.allowed_in_uri, n.allowed_in_iri) for n in notes] == [
        (" ", "escaped", False, False),
        ("ü", "escaped", False, True),
        ("|", "tolerated", False, False),
        ("[U+202E]", "escaped", False, False),
        ("A", "already-escaped", True, True),
        ("\\", "replaced", False, False),
        ("'", "escaped", True, True),
    ]


@pytest.mark.parametrize(
    ("text", "kind", "result"),
    [
        ("//example.net", "network-path", "http://example.net/"),
        ("/c", "absolute-path", "http://example.org/c"),
        ("../c", "relative-path", "http://example.org/c"),
        ("?y", "query", "http://example.org/a/b?y"),
        ("#z", "same-document", "http://example.org/a/b?x#z"),
        ("", "same-document", "http://example.org/a/b?x"),
        ("https://example.net", "absolute", "https://example.net/"),
    ],
)
def test_a_reference_is_named_and_resolved(text, kind, result):
    reference = anatomy(text, "http://example.org/a/b?x").reference
    assert (reference.kind, reference.result) == (kind, result)
