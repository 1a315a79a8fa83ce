from urllib.parse import quote

import pytest

from urlcore import analyze, unwrap, unwrap_all

INNER = "https://example.org/a%20b?c=1+2&d=%26#e"
ESCAPED = quote(INNER, safe="")


def through_google(address):
    return f"https://www.google.com/url?q={quote(address, safe='')}"


@pytest.mark.parametrize(
    "link",
    [
        f"https://nam12.safelinks.protection.outlook.com/ap/t-1/?url={ESCAPED}&data=1",
        f"https://gcc02.safelinks.protection.office365.us/?url={ESCAPED}",
        f"https://www.google.co.uk/url?sa=t&q=&url={ESCAPED}",
        f"https://google.at./url?q=two+words&url={ESCAPED}",
        f"https://www.google.com/url?q=site:example.net&url={ESCAPED}",
        f"https://l.facebook.com/l.php?u={ESCAPED}&h=AT",
        f"https://l.instagram.com/?u={ESCAPED}",
        f"https://www.youtube.com/redirect?event=video&q={ESCAPED}",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__example.org_a-2520b-3Fc-3D1-2B2-26d-3D-2526-23e&d=D",
        "https://urldefense.com/v3/__https://example.org/a*20b?c=1*2&d=*26*e__;JSslIw!!A!b$",
    ],
)
def test_a_wrapper_gives_up_its_address_undamaged(link):
    assert unwrap(link).href == INNER


@pytest.mark.parametrize(
    ("encoded", "path"),
    [("**Ab__;w7w", "/%C3%BCb"), ("*b__;w7w", "/%C3%BCb"), ("**B__;Kysr", "/+++")],
)
def test_proofpoint_runs_are_restored(encoded, path):
    assert unwrap(f"https://urldefense.com/v3/__https:/example.org/{encoded}!!A!b$").path == path


@pytest.mark.parametrize(
    "link",
    [
        f"https://example.net/url?q={ESCAPED}",
        f"https://www.google.com.example.net/url?q={ESCAPED}",
        f"https://google.github.io/url?q={ESCAPED}",
        f"https://notgoogle.com/url?q={ESCAPED}",
        f"https://www.google.com@example.net/url?q={ESCAPED}",
        f"https://www.google.com/search?q={ESCAPED}",
        f"https://evilsafelinks.protection.outlook.com/?url={ESCAPED}",
        "https://urldefense.com/v3/__https://example.org/*__;!!A!b$",
        "https://urldefense.com/v3/__https://example.org/*__;A!!A!b$",
        "https://www.google.com/url?q=words",
        "not a link",
    ],
)
def test_imitations_and_broken_wrappers_hold_nothing(link):
    assert unwrap(link) is None


def test_nested_wrappers_open_outermost_first_and_not_without_end():
    link = through_google(through_google(INNER))
    assert [url.href for url in unwrap_all(link)] == [through_google(INNER), INNER]
    for _ in range(15):
        link = through_google(link)
    assert len(unwrap_all(link)) == 10


@pytest.mark.parametrize(
    ("inner", "code"),
    [
        ("https://pаypal.com/", "lookalike-host"),
        ("https://a.com@b.net/", "credentials"),
        ("javascript:alert(1)", "dangerous-scheme"),
    ],
)
@pytest.mark.parametrize("depth", [1, 2, 14])
def test_a_wrapper_does_not_launder_a_danger(inner, code, depth):
    for _ in range(depth):
        inner = through_google(inner)
    worst = analyze(inner).findings[0]
    assert (worst.code, worst.level) == (code if depth <= 10 else "wrapped-link", "danger")


@pytest.mark.parametrize(
    ("wrapper", "inner"),
    [
        ("https://www.google.co.uk//%75rl?q=https://example.org/", "https://example.org/"),
        ("https://google.com/url?q=http://a.example/&url=http://b.example/", "http://b.example/"),
        ("https://safelinks.protection.outlook.com/?url=example.org%2Fa", "http://example.org/a"),
        ("https://google.com.de/url?q=https://example.org/", "None"),
        ("https://google.co.cc/url?q=https://example.org/", "None"),
    ],
)
def test_wrapper_is_opened_in_any_spelling_but_only_on_its_own_hosts(wrapper, inner):
    assert str(unwrap(wrapper)) == inner
