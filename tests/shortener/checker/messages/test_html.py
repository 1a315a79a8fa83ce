import pytest

from tests.shortener.checker.messages.answers import levels, urls

SAFE_LINK = "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2F{}%2F&data=05"


@pytest.mark.parametrize(
    "html",
    [
        '<A HREF=" https://a.org/&#120;">go</A>',
        '<a href="x">go</a><base href="https://a.org/">',
        '<map><area href="//a.org/x"></map>',
        '<form action="https://a.org/x"></form>',
        '<button formaction="https://a.org/x">',
        "<meta http-equiv=Refresh content=\"0; URL='https://a.org/x'\">",
        '<!--[if mso]><v:roundrect href="https://a.org/x">go</v:roundrect><![endif]-->',
        '<!--[if mso]><style><![endif]--><a href="https://a.org/x">go</a>',
        '<svg><a xlink:href="https://a.org/x"><text>go</text></a></svg>',
        "<p>See <b>a.</b>org/x</p><p>Thanks</p>",
        "<p><b>a.org/x</b> <i>today</i></p>",
        "<p>See here<https://a.org/x></p>",
        "<p>See here <a.org/x></p>",
        '<a href="a.org/x">go</a><a href="mailto:b@b.org">b@b.org</a><a href="#top">up</a>',
        '<html xmlns="http://www.w3.org/1999/xhtml"><img src="https://b.org/i"> a.org/x',
    ],
)
def test_link_is_found_wherever_html_can_hold_one(check_html, html):
    assert urls(check_html(html)) == {"https://a.org/x"}


def test_dangerous_scheme_is_listed(check_html):
    [link] = check_html('<a href="java&#10;script:alert(1)">go</a>')["links"]
    assert levels(link)["dangerous-scheme"] == "danger"


def test_picture_that_stayed_behind_in_the_mail_is_reported(check_html):
    assert levels(check_html('Scan <img src="cid:code">')) == {"pictures-not-loaded": "note"}


def test_script_is_never_an_all_clear(check_html):
    answer = check_html("<script>location = 'https://a.org/x'</script>")
    assert (urls(answer), answer["level"]) == ({"https://a.org/x"}, "warning")
    assert levels(answer) == {"script-not-run": "warning"}


@pytest.mark.parametrize(
    ("text", "target", "level"),
    [
        ("www.example.org", "https://click.example.net/1", "warning"),
        ("Sign in at pay<b>pal</b>.com", "https://example.net/", "danger"),
        ("https://mail.uni-beispiel.de/", "https://example.net/", "danger"),
        ("paypal.com", "https://example.net/?next=https://paypal.com/", "danger"),
        ("paypal.com", SAFE_LINK.format("example.net"), "danger"),
        ("paypal.com", "javascript:go()", "danger"),
        ("https://www.p\u0430ypal.com", "https://example.net/", "danger"),
        ("amazon.com", "https://amazon.de/", "warning"),
        ("paypal.com", SAFE_LINK.format("www.paypal.com"), None),
        (SAFE_LINK.format("example.net"), SAFE_LINK.format("example.net"), None),
        ("example.org", "https://www.example.org/a", None),
        ("invoice.pdf by ann@paypal.com", "https://example.net/", None),
    ],
)
def test_text_that_names_another_site_is_a_mismatch(check_html, settings, text, target, level):
    settings.PLAINLINK_PROTECTED_SITES = ["uni-beispiel.de"]
    [link] = check_html(f'<a href="{target}">{text}</a>')["links"]
    assert levels(link).get("link-text-mismatch") == level


def test_worst_text_of_a_repeated_link_counts(check_html):
    texts = ["Click", "example.org", "paypal.com", "example.net"]
    [link] = check_html("".join(f'<a href="https://example.net">{t}</a>' for t in texts))["links"]
    assert link["level"] == "danger"
    assert "names paypal.com, example.org, but" in link["findings"][0]["message"]


def test_text_after_a_link_is_not_its_text(check_html):
    answer = check_html('<a href="https://example.net/">Click</a> or see paypal.com')
    assert (len(answer["links"]), answer["level"]) == (2, "none")
