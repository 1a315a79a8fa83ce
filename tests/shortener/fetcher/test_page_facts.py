"""What a page asks for, who would get it, and whom it claims to be."""

import json

import pytest

from shortener.fetcher.page_facts import MAX_CLUE_LENGTH, MAX_CLUES_OF_A_SOURCE
from shortener.fetcher.pages import read_page
from tests.shortener.fetcher.following import follow
from tests.support.server import ROOT
from tests.support.webserver import Reply
from urlcore import Policy, asks_for_secret, imitated_page, parse

CASES = json.loads((ROOT / "tests/cases/sign-in-pages.json").read_text("utf-8"))["cases"]
HERE = "https://example.net/"
PASSWORD = "<input type=password>"


def facts_of(html, address=HERE):
    return read_page(html.encode(), "text/html; charset=utf-8", parse(address)).facts


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_copies_are_told_from_honest_pages(case):
    address = case.get("url", HERE)
    policy = Policy(protected_sites="uni-beispiel.de")
    finding = imitated_page(parse(address), facts_of(case["html"], address), policy)
    assert (finding and finding.message.partition(",")[0].split()[-1]) == case["imitates"]


@pytest.mark.parametrize(
    ("html", "secret"),
    [
        ("<INPUT TYPE=PASSWORD>", "password"),
        ("<input name=user_passwd>", "password"),
        ("<label>Kennwort:</label> <input name=f2>", "password"),
        ("<input name=cardNumber type=tel>", "card"),
        ("<input autocomplete='billing cc-number'>", "card"),
        ("<input type=password placeholder=CVV>", "card"),
        ("<input autocomplete=one-time-code>", "code"),
        ("<input name=otp1 maxlength=1>", "code"),
        ("<input aria-label='SMS-Code'>", "code"),
        ("<input type=hidden name=password><input type=checkbox name=show_password>", None),
        ("<a>Forgot your password?</a><input name=user>", None),
        ("<input placeholder='Gift card number'><input name=zip_code><input name=stand>", None),
        ("Verification code <input name=captcha>", None),
        (f"<!-- {PASSWORD} --><script>'{PASSWORD}'</script><template>{PASSWORD}</template>", None),
    ],
)
def test_fields_for_secrets_are_recognised(html, secret):
    facts = facts_of(html)
    assert (facts and facts.secret) == secret


@pytest.mark.parametrize(
    ("html", "site"),
    [
        (PASSWORD, "example.net"),
        (f"<form action=//login.example.net/>{PASSWORD}", "example.net"),
        (f"<form action=javascript:go()>{PASSWORD}", "example.net"),
        (f"<form action=//search.example></form>{PASSWORD}", "example.net"),
        (f"<base href=//other.example><form>{PASSWORD}", "example.net"),
        (f"<base href=//other.example><form action=go>{PASSWORD}", "other.example"),
        (f"<form action=//other.example><form action=/>{PASSWORD}", "other.example"),
        (f"<form>{PASSWORD}</form><form action=//other.example>{PASSWORD}", "other.example"),
        (f"<form>{PASSWORD}<button formaction=//other.example>", "other.example"),
        ("<input type=password form=f><form id=f action=//other.example>", "other.example"),
        (f"<form action=mailto:a@other.example>{PASSWORD}", "mailto:"),
    ],
)
def test_finding_names_who_would_get_the_secret_and_warns_of_another_site(html, site):
    finding = asks_for_secret(parse(HERE), facts_of(html))
    assert f"which {site} would get" in finding.message
    assert finding.level == ("note" if site == "example.net" else "warning")


@pytest.mark.parametrize(
    ("address", "level"),
    [
        ("https://a.pages.dev/", "warning"),
        ("https://a.pages.dev/login", "warning"),
        ("https://github.com/login?return_to=/", "note"),
        ("https://github.com/login/../someone", "warning"),
        ("https://www.dropbox.com/login", "note"),
    ],
)
def test_form_on_a_shared_host_is_a_warning_unless_it_is_the_hosts_own(address, level):
    assert asks_for_secret(parse(address), facts_of(PASSWORD)).level == level


@pytest.mark.parametrize("title", ["PayPal", "PayPal Login"])
def test_long_article_may_bear_a_brands_name_as_its_title(title):
    head = f"<title>{title}</title><meta property=og:site_name content=Moneypedia>"
    facts = facts_of(f"{head}<h1>{title}</h1><p>{'Some words. ' * 300}{PASSWORD}")
    assert imitated_page(parse(HERE), facts) is None


def test_facts_stay_small_and_hold_no_query():
    files = "".join(f"<link rel=icon href='//h{n}.example/?token=1'>" for n in range(500))
    facts = facts_of(f"<title>{'x ' * 5000}</title>{files}{PASSWORD}")
    assert len(facts.clues) == 1 + MAX_CLUES_OF_A_SOURCE
    assert all(len(value) <= MAX_CLUE_LENGTH and "?" not in value for _, value in facts.clues)


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_form_far_down_a_page_in_any_encoding_is_found_with_one_request(web, encoding):
    html = f"<title>ÖBB Konto</title><link rel=icon href=/i>{'<p>Text' * 15_000}{PASSWORD}"
    found = follow(web.route("/", Reply(200, {"Content-Type": "text/html"}, html.encode(encoding))))
    assert "oebb.at" in imitated_page(parse(found.final_url), found.page).message
    assert web.targets == ["/"]


def test_real_sign_in_pages_are_copies_only_if_their_site_is_protected(web):
    files = sorted((ROOT.parent / "shared/conformance/sign-in-pages").glob("*.html"))
    if not files:
        pytest.skip("the public test data is not at ../shared/conformance/sign-in-pages")
    asking = copies = false_alarms = 0
    for file in files:
        url = parse(web.route("/", Reply(200, {"Content-Type": "text/html"}, file.read_bytes())))
        if facts := follow(url.href).page:
            asking += 1
            copies += bool(imitated_page(url, facts, Policy(protected_sites=file.stem)))
            false_alarms += bool(imitated_page(url, facts))
    print(f"Of {len(files)} pages: {asking=}, {copies=}, {false_alarms=}")
    assert asking >= 0.95 * len(files)
    assert copies >= 0.85 * len(files)
    assert false_alarms <= 0.01 * len(files)
