"""Who sent a mail, and what is attached to it."""

import hashlib
from io import StringIO

import pytest
from django.core.management import call_command

from tests.shortener.checker.messages.answers import levels
from tests.shortener.checker.messages.mails import check, mail, with_attachment
from tests.support.server import ROOT

pytestmark = pytest.mark.django_db

CASES = ROOT / "tests/cases/messages"


def headed(*headers):
    return check("\n".join([*headers, "MIME-Version: 1.0", "", "Hello"]))


def test_forged_sender_is_a_danger_though_all_was_read():
    answer = check((CASES / "forged-sender.eml").read_bytes())
    assert (answer["level"], answer["complete"]) == ("danger", True)
    assert levels(answer) == {
        "lookalike-host": "danger",
        "sender-name-mismatch": "warning",
        "sender-check-failed": "warning",
        "reply-elsewhere": "note",
    }


def test_command_names_sender_subject_and_attachment():
    output = StringIO()
    call_command("check-message", str(CASES / "script-attached.eml"), stdout=output)
    digest = hashlib.sha256(b'WScript.Echo("hello");\r\n').hexdigest()
    lines = output.getvalue().splitlines()
    assert {"Sender’s address: a@example[.]org", "Subject: Your account"} < set(lines)
    assert {"File name: invoice.pdf.js", "Size: 24 bytes", f"SHA-256: {digest}"} < set(lines)
    assert any(line.startswith("Danger (attached-program)") for line in lines)


@pytest.mark.parametrize(
    ("header", "name", "address"),
    [
        ('"Doe, Jane" <jane@a.org>', "Doe, Jane", "jane@a.org"),
        ("Doe, Jane <jane@a.org>", "Doe, Jane", "jane@a.org"),
        ("jane@a.org (Jane)", "Jane", "jane@a.org"),
        ("boss@b.org <jane@a.org>", "boss@b.org", "jane@a.org"),
        ('"<boss@b.org>" <jane@a.org>', "<boss@b.org>", "jane@a.org"),
        ("=?utf-8?q?=3Cboss=40b.org=3E?= <jane@a.org>", "<boss@b.org>", "jane@a.org"),
        ("Jürgen <j@müller.de>", "Jürgen", "j@müller.de"),
        ("Mailer", "Mailer", ""),
    ],
)
def test_name_cannot_pass_for_the_address(header, name, address):
    assert headed(f"From: {header}")["mails"][0]["senders"] == [{"name": name, "address": address}]


@pytest.mark.parametrize(
    ("sender", "is_claim"),
    [
        ("PayPal Service <a@example.org>", True),
        ("Pay Pal <a@example.org>", True),
        ("PayPaI <a@example.org>", True),
        ("РауРаl <a@example.org>", True),
        ("service@paypal.com <a@example.org>", True),
        ("PayPal <a@amazon.com>", True),
        ("Microsoft <a@outlook.com>", True),
        ("Microsoft <a@firm.onmicrosoft.com>", True),
        ("Apple Support <a@example.org>", True),
        ("UPS <a@example.org>", True),
        ("Sparkasse <a@example.org>", True),
        ("Universität zu Köln <a@example.org>", True),
        ("IT Uni-Koeln <a@gmail.com>", True),
        ("Uni Köln <it@mail.uni-koeln.de>", False),
        ("Stadt Köln <a@example.org>", False),
        ("PayPal <service@mail.paypal.de>", False),
        ("Microsoft via LinkedIn <a@linkedin.com>", False),
        ("Sparkasse Bonn <a@sparkasse-koelnbonn.de>", False),
        ("Chase Miller <a@example.org>", False),
        ("Otto <a@example.org>", False),
        ("Maria Santander <maria@example.org>", False),
        ("ann@gmail.com <ann@gmail.com>", False),
    ],
)
def test_name_that_claims_another_site_is_a_warning(settings, sender, is_claim):
    settings.PLAINLINK_PROTECTED_SITES = ["uni-koeln.de"]
    assert ("sender-name-mismatch" in levels(headed(f"From: {sender}"))) == is_claim


@pytest.mark.parametrize(
    ("results", "level"),
    [
        (["mx; spf=pass; dkim = FAIL; dmarc=pass"], "warning"),
        (["spf=softfail smtp.mailfrom=a.org", "mx; spf=pass"], "warning"),
        (["mx; spf=pass (was spf=fail); dkim=none", "mx; dmarc=fail"], "none"),
    ],
)
def test_only_a_failure_in_the_topmost_results_counts(results, level):
    answer = headed("From: a@a.org", *(f"Authentication-Results: {each}" for each in results))
    assert answer["level"] == level
    assert "pass" not in answer["summary"]


def test_reply_to_the_same_site_is_not_mentioned():
    assert levels(headed("From: a@news.a.org", "Reply-To: b@a.org")) == {}


def test_attached_mail_has_its_own_sender():
    outer = mail(subject="Is this real?")
    outer.add_attachment(mail(sender="a@paypa1.com", subject="Pay"))
    answer = check(outer)
    told = [(each["role"], each["subject"]) for each in answer["mails"]]
    assert (told, answer["level"]) == ([("mail", "Is this real?"), ("attached", "Pay")], "danger")


@pytest.mark.parametrize(
    "text",
    [
        "From: PayPal <a@example.org>\nSent: Monday\nTo: b@b.org\nSubject: Pay\n",
        "> Von: PayPal [mailto:a@example.org]\r\n> Gesendet: Monday\r\n> Betreff: Pay",
        "From: PayPal <a@example.org<mailto:a@example.org>>\nDate: Monday\nSubject: Pay",
        "<p><b>From:</b> PayPal &lt;a@example.org&gt;<br>\n<b>Sent:</b> Monday<br>Subject: Pay</p>",
    ],
)
def test_mail_forwarded_in_the_text_has_its_own_sender(text):
    answer = check(f"Is this real?\n\n{text}" if "<p>" not in text else text)
    (quoted,) = answer["mails"]
    assert quoted["senders"] == [{"name": "PayPal", "address": "a@example.org"}]
    assert (quoted["subject"], quoted["date"], answer["level"]) == ("Pay", "Monday", "warning")


@pytest.mark.parametrize(
    ("data", "name", "is_program"),
    [
        (b"a", "invoice.pdf.js", True),
        (b"a", "Invoice.EXE. ", True),
        (b"a", "x" * 600 + ".vbs", True),
        (b"a", "run.py", True),
        (b"MZ\x90\0", "invoice.pdf", True),
        (b"#!/bin/sh\n", "invoice", True),
        (b'new ActiveXObject("a")', "invoice.dat", True),
        (b"Use WScript.Echo here", "notes.txt", False),
        (b"MZ is a newspaper", "notes.txt", False),
    ],
)
def test_program_is_a_danger_by_its_name_or_its_content(data, name, is_program):
    answer = check(with_attachment(data, name))
    assert (answer["level"] == "danger") == answer["attachments"][0]["is_program"] == is_program


def test_headers_stay_text_on_the_page_and_in_the_api(client):
    source = (
        'From: "<img src=x>" <a@a.org>\nDate: Mon, 5 Jan 2026 10:00:00 +0100\nMIME-Version: 1.0\n'
        "Subject: =?utf-8?q?a=0ADanger=1B[2J=E2=80=AE?=\n\nHello"
    )
    page = client.post("/expand", {"url": source}).text
    assert "&lt;img src=x&gt;" in page
    assert "2026-01-05 10:00 +0100" in page
    assert not any(each in page for each in ("<img src=x", "\x1b", "\u202e", "\nDanger"))
    answer = client.post("/api/v1/check", {"message": source}, "application/json").json()
    assert answer["mails"][0]["date"] == "2026-01-05T10:00:00+01:00"
    assert answer["mails"][0]["subject"].isprintable()
