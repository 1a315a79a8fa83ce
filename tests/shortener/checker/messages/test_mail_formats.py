"""Outlook's files, mailboxes, invitations and signed mail."""

import base64
import binascii
import json
import random
import struct
from datetime import UTC, datetime

import compressed_rtf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs7

from shortener.checker.messages.readers.mapi import Tag
from tests.shortener.checker.messages.answers import levels, urls
from tests.shortener.checker.messages.mails import check, mail, with_attachment
from tests.support.documents import compound_file
from tests.support.qr_pictures import code, saved
from tests.support.server import ROOT

pytestmark = pytest.mark.django_db

LINK = "https://example.org/a"
BAIT = "https://paypal.com.account-check.example/login"
MEETING = "https://login.example.org.account-check.example/meeting/join?id=1234567890"
ENCODED = base64.b64encode(LINK.encode()).decode()
REAL_FILES = ROOT.parent / "shared/conformance/files"


def case(name):
    return check((ROOT / "tests/cases/messages" / name).read_bytes(), name)


def real(name):
    if not REAL_FILES.exists():
        pytest.skip("The real files are kept outside the project, in ../shared/conformance.")
    return (REAL_FILES / name).read_bytes()


def winmail(properties, *attachments):
    """Each is a dictionary of tags and their bytes, or a number. DATA may be another winmail."""

    def attribute(level, name, value):
        return struct.pack("<BHHI", level, name, 6, len(value)) + value + b"\0\0"

    def packed(tag, value):
        if isinstance(value, int):
            return struct.pack("<HHI", 3, tag, value)
        kind, value = (13, bytes(16) + value) if value[:2] == b"\x78\x9f" else (0x102, value)
        return struct.pack("<HHII", kind, tag, 1, len(value)) + value + bytes(-len(value) % 4)

    def listed(each):
        return struct.pack("<I", len(each)) + b"".join(packed(*pair) for pair in each.items())

    data = b"\x78\x9f\x3e\x22\0\0" + attribute(1, 0x9003, listed(properties))
    for each in attachments:
        data += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x9005, listed(each))
    return data


def rich(body):
    return winmail({Tag.RTF: compressed_rtf.compress(rb"{\rtf1\ansi" + body + b"}")})


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("two-mails.mbox", BAIT),
        ("apple-mail.emlx", BAIT),
        ("dot-in-header-name.eml", BAIT),
        ("source-below-a-greeting.txt", BAIT),
        ("invite-with-html.ics", MEETING),
    ],
)
def test_exactly_the_link_is_found_alone_and_attached(name, link):
    data = (ROOT / "tests/cases/messages" / name).read_bytes()
    for answer in (check(data, name), check(with_attachment(data, name))):
        assert (urls(answer), answer["complete"]) == ({link}, True)


@pytest.mark.parametrize("name", ["signed.eml", "invite-altrep.ics"])
def test_honest_parts_are_at_most_notes(name):
    assert case(name)["level"] in ("none", "note")


@pytest.mark.parametrize(
    "name",
    [
        "htmlLink.msg",
        "embedded-image.msg",
        "plain-chain.msg",
        "unsent-draft.msg",
        "unicode-mapi-attr-name.tnef",
        "114862.emlx",
        "issue_350.ics",
    ],
)
def test_links_in_real_files_are_found_alone_and_attached(name):
    expected = next(each for each in json.loads(real("expected.json")) if each["file"] == name)
    for answer in (check(real(name), name), check(with_attachment(real(name), name))):
        assert urls(answer) >= set(expected["links"])
        # That one has a configuration file attached.
        assert answer["complete"] == (not name.endswith(".tnef"))


def test_outlook_message_tells_its_sender_and_attachments(check_file):
    answer = check_file(real("embedded-image.msg"), "a.msg")
    assert answer["mails"][0]["senders"][0]["address"] == "mpaliarik@mdlz.com"
    assert answer["mails"][0]["date"] == "2012-11-13T17:14:23+00:00"
    assert [each["name"] for each in answer["attachments"]] == ["image001.png"]


@pytest.mark.parametrize("name", ["htmlLink.msg", "unicode-mapi-attr-name.tnef"])
def test_cut_off_file_is_no_all_clear(name):
    data, chance = real(name), random.Random(1)
    whole = urls(check(data, name))
    for _ in range(8):
        answer = check(data[: chance.randrange(8, len(data))], name)
        assert not answer["complete"] or urls(answer) == whole


@pytest.mark.parametrize(
    ("body", "link"),
    [
        (rb'{\field{\*\fldinst{HYPERLINK "https://exam}{ple.org/a"}}{\fldrslt here}}', LINK),
        (rb"{\fonttbl{\f0 font.org;}}https://exam{\b ple}.org/a\par next", LINK),
        (rb"\ansicpg1251 https://\'ff.example/", "https://xn--41a.example/"),
        (rb"https://m\u252?ller.de/", "https://xn--mller-kva.de/"),
        (rb"{\*\shppict{\pict\pngblip " + saved(code(LINK)).hex().encode() + b"}}", LINK),
        (
            rb'\fromhtml1{\*\htmltag84 <a href="https://example.org/a">}\htmlrtf only.org'
            rb"\htmlrtf0 here{\*\htmltag92 </a>}",
            LINK,
        ),
    ],
    ids=["field", "text", "code-page", "unicode", "picture", "html"],
)
def test_rich_text_body_is_read(body, link):
    answer = check(rich(body))
    assert (urls(answer), answer["complete"]) == ({link}, True)


def test_link_in_rich_text_is_compared_with_its_text():
    body = rb'{\field{\*\fldinst HYPERLINK "https://example.org/a"}{\fldrslt paypal.com}}'
    assert levels(check(rich(body))["links"][0]) == {"link-text-mismatch": "danger"}


@pytest.mark.parametrize(
    "source",
    [
        f"text/html; charset=utf-7\n\n+ADw-a href+AD0AIg-{LINK}+ACIAPg-Here",
        f'message/external-body; access-type=URL; URL="{LINK}"\n\nContent-Type: text/html\n\n',
        f"multipart/mixed; boundary=a\n\n{LINK}\n--a\n\nHello\n--a--\n",
    ],
    ids=["utf-7", "external", "preamble"],
)
def test_link_in_a_rare_kind_of_part_is_found(source):
    assert urls(check(f"Content-Type: {source}")) == {LINK}


def test_invitation_may_be_folded_inside_a_character():
    data = b"BEGIN:VCALENDAR\r\nURL:https://m\xc3\r\n \xbcller.de/\r\nEND:VCALENDAR\r\n"
    assert urls(check(data, "a.ics")) == {"https://xn--mller-kva.de/"}


def test_message_attached_inside_an_outlook_file_is_read():
    inner = "__attach_version1.0_#00000000/__substg1.0_3701000D"
    streams = {
        "__substg1.0_0037001E": b"Look",
        f"{inner}/__properties_version1.0": bytes(24),
        f"{inner}/__substg1.0_0037001E": b"Invoice",
        f"{inner}/__substg1.0_1000001F": LINK.encode("utf-16-le"),
    }
    answer = check(compound_file(streams), "a.msg")
    told = [(each["role"], each["subject"]) for each in answer["mails"]]
    assert (told, urls(answer)) == ([("mail", "Look"), ("attached", "Invoice")], {LINK})
    assert answer["complete"]


def test_attached_outlook_item_is_read_in_its_own_code_page():
    inner = {Tag.CODE_PAGE: 1251, Tag.SUBJECT: "Счёт".encode("cp1251"), Tag.BODY: LINK.encode()}
    answer = check(winmail({Tag.SUBJECT: b"Look"}, {Tag.DATA: winmail(inner)}))
    told = [(each["role"], each["subject"]) for each in answer["mails"]]
    assert (told, urls(answer)) == ([("mail", "Look"), ("attached", "Счёт")], {LINK})


@pytest.mark.parametrize(
    "data",
    [
        winmail({Tag.RTF: b"not compressed at all"}),
        winmail({}, {Tag.FILE_NAME: b"a.txt", Tag.PATH: b"C:\\a.txt"}),
        rich(rb"{\object{\*\objdata 01050000}}"),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
        "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\nQUJDR\n",
        "Content-Type: text/plain\nContent-Transfer-Encoding: x-gzip64\n\nQUJD\n",
        "Content-Type: multipart/mixed\n\n--a\nContent-Transfer-Encoding: base64\n\nQUJD\n",
        "Content-Type: image/png\nX-Apple-Content-Length: 5\n\n",
        bytes(with_attachment(b"-----BEGIN PGP MESSAGE-----", "a.asc")),
        bytes(with_attachment(b"PK\3\4\0\0", "a.p7s", "application/pkcs7-signature")),
        f"Content-Type: message/partial; id=a; number=2\n\n{ENCODED}\n",
        "Content-Type: text/plain\n\nHello\n-----BEGIN PGP MESSAGE-----\n",
        "Content-Type: text/plain\n\n(This file must be converted with BinHex 4.0)\n",
        b"Content-Type: text/plain\n\n" + LINK.encode("utf-16-le"),
        bytes(with_attachment(random.Random(1).randbytes(999), "a.html")),
    ],
    ids=range(15),
)
def test_part_that_we_could_not_read_is_no_all_clear(data):
    assert levels(check(data))["unread-part"] == "warning"


@pytest.mark.parametrize(
    "source",
    [
        f"Subject: a\nbroken line\nContent-Transfer-Encoding: base64\n\n{ENCODED}",
        f"Subject: a\rContent-Transfer-Encoding: base64\r\r{ENCODED}",
        "BEGIN:VCALENDAR\rURL:https://exam\r ple.org/a\rEND:VCALENDAR",
        f"Subject : a\nContent-Transfer-Encoding: Base64; \n\n{ENCODED}",
        f"Content-Transfer-Encoding: base64\n\nQUI=\n-- \n{LINK}",
        f"Content-Type: text/plain\n\nSee\nContent-Transfer-Encoding: base64\nSee: {LINK}",
        f"Content-Type: text/plain\n\nBounced:\n\nContent-Transfer-Encoding: base64\n\n{ENCODED}",
        f"Content-Type: multipart/mixed; boundary=lost\n\n{LINK}",
        f"Content-Type: message/delivery-status\n\nReporting-MTA: dns; mx.org\n\nStatus: 5 {LINK}",
        f"MIME-Version: 1.0\n\nbegin 644 a.txt\n{binascii.b2a_uu(LINK.encode()).decode()}`\nend\n",
        f"From a Mon 10:00\nSubject: a\n\nFrom here on\nsee: {LINK}\n",
        f"BEGIN:VCALENDAR\nATTACH;ENCODING=BASE64;X-FILENAME=a.txt:{ENCODED}\nPRODID:-//a.org//",
        f"BEGIN:VCALENDAR\nDESCRIPTION;ALTREP=\"data:text/html,<a href='{LINK}'>a</a>\":a",
        f'BEGIN:VCALENDAR\nLOCATION;ALTREP="cid:a@b.org":a\nX-PLACE:geo:1.5,2.5\n{LINK}',
        "BEGIN:VCARD\nitem1.URL:https\\://example.org/a\nEMAIL:a@b.org\nTEL:+1 555\nEND:VCARD",
        "BEGIN:VCARD\nNOTE;WORK;QUOTED-PRINTABLE:https://exam=\nple.org/=61\nEND:VCARD",
    ],
)
def test_odd_source_is_read_whole(source):
    answer = check(source)
    assert (urls(answer), answer["complete"]) == ({LINK}, True)


def test_mail_inside_an_opaque_signature_is_read():
    key, name, day = ec.generate_private_key(ec.SECP256R1()), x509.Name([]), datetime.now(UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day)
    builder = pkcs7.PKCS7SignatureBuilder().set_data(bytes(mail(LINK)))
    builder = builder.add_signer(certificate.sign(key, hashes.SHA256()), key, hashes.SHA256())
    signed = builder.sign(serialization.Encoding.DER, [])
    answer = check(with_attachment(signed, "smime.p7m", "application/pkcs7-mime"))
    assert (urls(answer), levels(answer)) == ({LINK}, {"signature-not-verified": "note"})
