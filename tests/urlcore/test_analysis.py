from itertools import pairwise

import pytest

from tests.urlcore.data import codes
from urlcore import Policy, analyze


def test_steps_lead_without_a_gap_from_the_typed_text_to_the_normal_form():
    typed = " <HXXP://Mü%6Cler[.]DE:80\\a/../b?ä> "
    analysis = analyze(typed)
    assert [step.code for step in analysis.steps] == [
        "trim",
        "unenclose",
        "refang",
        "slashes",
        "decode-host",
        "lowercase-host",
        "punycode",
        "default-port",
        "escape",
        "dot-segments",
    ]
    assert (analysis.steps[0].before, analysis.steps[-1].after) == (typed, analysis.url.href)
    assert all(first.after == second.before for first, second in pairwise(analysis.steps))


def test_a_normal_address_has_no_steps_and_no_findings():
    analysis = analyze("https://example.org/a[.]b")
    assert (analysis.steps, analysis.findings, analysis.error) == ((), (), None)


@pytest.mark.parametrize(
    "text",
    [
        " HTTP://anna:geheim@Example.org",
        "anna:geheim@example.org",
        "<http:anna:geheim@a b.org>",
        "hxxp[://]anna:geheim@example[.]org",
        " http:/\n/anna:x@geheim@example.org",
        "hxxp://anna:geheim[at]example[.]org",
    ],
)
def test_steps_and_findings_never_show_a_password(text):
    analysis = analyze(text)
    assert analysis.steps
    assert "geheim" not in repr(analysis) + repr(analysis.steps)


@pytest.mark.parametrize(
    "href", ["mailto:a@example.org", "javascript:alert(1)", "http://10.0.0.1/"]
)
def test_a_refused_address_is_still_parsed(href):
    analysis = analyze(href)
    assert analysis.error
    assert analysis.url.href == href


def test_one_refusal_does_not_hide_another_and_the_worst_comes_first():
    findings = analyze("ftp://bank.com@10.0.0.1/").findings
    assert [finding.code for finding in findings] == [
        "credentials",
        "scheme-not-allowed",
        "private-host",
        "ip-host",
        "unencrypted",
    ]


def test_the_policy_decides_what_counts_as_refused():
    assert codes("https://wiki/", policy=Policy(allow_private=True)) == set()


def test_a_base_may_be_typed_loosely_and_a_bad_one_is_named():
    assert analyze("b", "example.org/x/a").url.href == "https://example.org/x/b"
    assert analyze("example.org", " ").url.href == "https://example.org/"
    assert "base" in analyze("b", "http://").error.message


def test_refanging_never_changes_where_a_working_address_leads():
    assert analyze("https://mafia.net\\.bank.com/").url.host == "mafia.net"
    assert analyze("app://a(.)b", policy=Policy(["app"])).url.host == "a(.)b"


def test_following_dots_and_escaping_are_separate_steps():
    steps = analyze("https://example.org/a/../ü").steps
    assert [(step.code, step.after) for step in steps] == [
        ("escape", "https://example.org/a/../%C3%BC"),
        ("dot-segments", "https://example.org/%C3%BC"),
    ]


def test_no_finding_vouches_for_a_look_alike_by_spelling_it_out():
    assert not any("pаypal" in each.message for each in analyze("https://pаypal.com/").findings)


def test_title_on_the_line_above_is_named_as_the_fault():
    assert "other text" in analyze("Title\nhttps://example.org/a").error.message


@pytest.mark.parametrize("name", ["payroll.us", "payments.eu", "datenbank.de", "secure.booking"])
def test_ordinary_department_is_no_misleading_subdomain(name):
    assert analyze(f"https://{name}.example.com/").findings == ()
