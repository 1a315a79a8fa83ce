from urllib.parse import quote

import pytest

from tests.urlcore.data import cases, codes
from urlcore import analyze, parse, site_of, unwrap, unwrap_all
from urlcore.host_lists import SHARED_HOSTS, patterns_for
from urlcore.hosts.sites import registered_domain
from urlcore.wrappers import shows_copy
from urlcore.wrappers.formats import FORMATS, WRAPPER_HOSTS, format_of

PAGE = "https://example.org/page?id=7"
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


@pytest.mark.parametrize("case", cases("wrappers"), ids=lambda case: case["input"][8:48])
def test_the_shared_cases_hold(case):
    analysis = analyze(case["input"])
    assert str(unwrap(case["input"])) == case.get("unwraps_to", "None")
    assert [url.href for url in analysis.carried] == case.get("carries", "").split()
    assert "has" not in case or case["has"] in codes(case["input"])
    assert "broken-wrapper" not in codes(case["input"])


@pytest.mark.parametrize("wrapper", FORMATS, ids=lambda wrapper: wrapper.name)
def test_each_listed_format_opens_its_example_without_an_alarm(wrapper):
    assert format_of(parse(wrapper.example)) is wrapper
    assert unwrap(wrapper.example).href == PAGE
    assert not codes(wrapper.example) & {"broken-wrapper", "shortener-host", "carried-address"}
    assert wrapper.checked in ("samples", "vendor", "decoders", "no")


def test_no_host_pattern_matches_a_name_that_others_can_register():
    # Google serves every name under these two itself.
    for pattern in WRAPPER_HOSTS.keys() - {"*.translate.goog", "*.cdn.ampproject.org"}:
        name = pattern.replace("*", "anyone")
        assert registered_domain(name) == site_of(name), pattern
        assert not site_of(name).startswith("anyone."), pattern
        assert pattern not in SHARED_HOSTS or not pattern.startswith("*."), pattern
        for imitation in (f"{name}.example.net", f"not{site_of(name)}"):
            assert not WRAPPER_HOSTS.keys() & set(patterns_for(parse(f"https://{imitation}/")))


@pytest.mark.parametrize(
    ("link", "inner"),
    [
        (f"statics.gov.teams.microsoft.us/evergreen-assets/safelinks/1/a.html?url={PAGE}", PAGE),
        (f"secure-web.cisco.com/1A/{quote(quote(PAGE, safe=''))}", PAGE),
        ("us-east-2.protection.sophos.com?u=aHR0cHM6Ly9leGFtcGxlLm9yZy9-YT8_&i=A", "/~a??"),
        ("us-east-2.protection.sophos.com?u=aHR0cHM6Ly9leGFtcGxlLm9yZy9+YT8/&i=A", "/~a??"),
        ("url.avanan.click/v2/___https:/example.org/a*2Fb___c____.YXAz", "/a%2Fb___c_"),
        ("checkpoint.url-protection.com/v1/r07/url?o=https%3A//example.org/a&g=A", "/a"),
        ("protect2.fireeye.com/url?k=1&u=https://example.org/a", "/a"),
        ("clicktime.symantec.com/a/1/A=?d=B&u=https%3A%2F%2Fexample.org%2Fa", "/a"),
        ("3c.web.de/mail/client/dereferrer?redirectUrl=https%253A%252F%252Fexample.org", "/"),
        ("adclick.g.doubleclick.net/pcs/click?xai=A&adurl=//example.org/a", "/a"),
        ("adservice.google.de/ddm/clk/1;2;a?https://example.org/a?b&c", "/a?b&c"),
        ("www.google.com/url?q=/amp/s/example.org/a", "https://www.google.com/amp/s/example.org/a"),
        ("cdn.ampproject.org/c/example.org/a", "http://example.org/a"),
        ("www-my--shop-co-uk.translate.goog/?_x_tr_sch=http#a", "http://www.my-shop.co.uk/#a"),
        ("1-cn--sec-com.translate.goog/?_x_tr_enc=1", "https://cn-sec.com/"),
        ("0-mller--kva-de.translate.goog/?_x_tr_enc=0", "https://xn--mller-kva.de/"),
        ("ple-org.translate.goog/?_x_tr_hp=exam", "/"),
        ("example-net.translate.goog/?_x_tr_hp=example.org/", "None"),
        ("translate.google.de/?sl=en&text=https://example.org/", "None"),
        ("developers.google.com/amp/cache/overview", "None"),
        ("web.archive.org/web/2020/https://example.org/", "None"),
    ],
)
def test_variants_of_a_format_are_read(link, inner):
    expected = f"https://example.org{inner}" if inner.startswith("/") else inner
    assert str(unwrap(f"https://{link}")) == expected


def test_a_translation_is_told_from_a_redirect():
    assert shows_copy(parse("https://example-org.translate.goog/"))
    assert not shows_copy(parse(through_google(PAGE)))


@pytest.mark.parametrize(
    "wrapped",
    [
        "v1/url?u=https://example.org/?a%3D1%26amp;b%3D2%26copy%3D3&k=A",
        "v2/url?u=https-3A__example.org_-3Fa-3D1-26amp-3Bb-3D2-26copy-3D3&d=A",
    ],
)
def test_proofpoint_address_loses_the_escapes_of_the_mails_html(wrapped):
    inner = unwrap(f"https://urldefense.proofpoint.com/{wrapped}")
    assert inner.href == "https://example.org/?a=1&b=2&copy=3"


def safe_link(address):
    return f"https://eur01.safelinks.protection.outlook.com/?url={quote(address, safe='')}&data=05"


@pytest.mark.parametrize(
    ("address", "level"),
    [
        (safe_link("https://example.org/"), "note"),
        (safe_link("https://urldefense.com/v3/__https://example.org/__;!!A!b$"), "note"),
        (safe_link("https://aka.ms/LearnAboutSenderIdentification"), "note"),
        ("https://www.google.com/url?q=https://example.org/&sa=D&source=calendar&usd=2", "note"),
        ("https://www.google.com/url?q=https://example.org/&sa=D&source=web&usd=2", "warning"),
        (safe_link("https://bit.ly/a"), "warning"),
        (safe_link("https://www.google.com/url?q=https://example.org/"), "warning"),
        (safe_link("https://example.org/") + "&url=https://example.net/", "warning"),
        (safe_link("https://example.org/").removesuffix("g%2F&data=05"), "warning"),
        (safe_link("https://p\u0430ypal.com/"), "danger"),
    ],
)
def test_mail_gateway_is_a_note_and_hides_nothing_worse(address, level):
    assert analyze(address).findings[0].level == level
