"""Mails and pictures. Each check starts the real unpacking process."""

import base64
from email.message import EmailMessage

import pytest
from PIL import Image, ImageOps

from shortener.checker.messages import unpacking
from shortener.core.refusals import Refusal
from tests.shortener.checker.messages.answers import levels, urls
from tests.support.qr_pictures import code, photo, saved

LINK = "https://example.org/a"


def mail(text="Hello", subject="Hello", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ann <ann@sender.org>", subject
    message["Received"] = "from relay.example.com"
    message.set_content(text, **options)
    return message


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def test_every_part_of_a_forwarded_mail_is_read(check_file):
    long = f"https://example.org/{'long' * 30}?a=1"
    inner = mail(
        f"{long} müller.de", "Grüße von subject.org", charset="latin-1", cte="quoted-printable"
    )
    inner.add_alternative(
        '<a href="https://html.org/">paypal.com</a>', subtype="html", cte="base64"
    )
    inner.add_attachment(saved(code("https://code.org/")), "image", "png")
    outer = mail("Is this real? outer.org", charset="utf-16", cte="base64")
    outer.add_attachment(inner)
    outer.add_attachment(
        bytes(mail("file.org")), "application", "octet-stream", filename="saved.eml"
    )
    answer = check_file(bytes(outer), "a.eml")
    sites = ("xn--mller-kva.de", "subject.org", "html.org", "code.org", "outer.org", "file.org")
    assert urls(answer) == {long, *(f"https://{site}/" for site in sites)}
    assert (answer["links"][0]["site"], answer["level"]) == ("html.org", "danger")
    assert answer["complete"]


def test_flowed_lines_are_joined_as_the_mail_says(check_file):
    text = "> https://example.org/pass \n> word now\n"
    message = mail(text, params={"format": "flowed", "delsp": "yes"})
    assert urls(check_file(bytes(message))) == {"https://example.org/password"}


def test_attached_mail_is_read_even_if_it_is_encoded(check_file):
    headers = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert urls(check_file(headers + base64.encodebytes(bytes(mail(LINK))))) == {LINK}


def test_picture_inside_html_is_read(check_file):
    encoded = base64.b64encode(saved(code(LINK))).decode()
    assert urls(check_file(f'<img src="data:image/png;base64,{encoded}">'.encode())) == {LINK}


def test_unread_attachment_is_named_and_is_no_all_clear(check_file):
    message = mail(LINK)
    message.add_attachment(b"7z\0\4", "application", "x-7z", filename="Rechnung März.7z")
    answer = check_file(bytes(message))
    assert (answer["level"], answer["complete"], urls(answer)) == ("warning", False, {LINK})
    assert "could not read all of “Rechnung März.7z”" in answer["summary"]


@pytest.mark.parametrize(
    ("data", "name", "reason"),
    [
        (b"", "a.eml", "“a.eml” is empty"),
        (b"7z\xbc\xaf\x27\x1c\0\4", "a.7z", "this kind of file"),
        slow(saved(code(LINK))[:100], "a.png", "damaged"),
    ],
    ids=["empty", "archive", "damaged"],
)
def test_file_that_we_cannot_read_is_refused_with_the_reason(check_file, data, name, reason):
    with pytest.raises(Refusal, match=reason):
        check_file(data, name)


def test_picture_without_a_code_is_no_all_clear(check_file):
    answer = check_file(saved(Image.new("L", (50, 50))))
    assert (answer["level"], levels(answer)) == ("warning", {"no-qr-code": "warning"})


@pytest.mark.parametrize("side", [9000, slow(20_000)])
def test_small_file_with_too_many_pixels_is_refused(check_file, side):
    with pytest.raises(Refusal, match="65 megapixels"):
        check_file(saved(Image.new("1", (side, side))))


def test_each_code_in_a_photo_is_read(check_file):
    answer = check_file(saved(photo(LINK, "b.org/x", "WIFI:S:Cafe;P:secret;;"), "JPEG"))
    assert urls(answer) == {LINK, "https://b.org/x"}
    assert "holds no link, but this text: “WIFI:S:Cafe;P:••••”" in answer["summary"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(photo(LINK).rotate(90, expand=True), "WEBP"),
        lambda: saved(ImageOps.invert(ImageOps.mirror(photo(LINK))), "JPEG"),
        lambda: saved(photo(LINK).convert("CMYK"), "JPEG"),
        lambda: saved(code(LINK, light=None)),
        lambda: saved(code(LINK, dark="white", light=None)),
        lambda: saved(code(LINK, scale=1), "GIF"),
        lambda: saved(photo(LINK, size=(8160, 6120), scale=20), "JPEG"),
    ],
)
def test_code_is_read_however_it_was_pictured(check_file, make):
    assert urls(check_file(make())) == {LINK}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_mail_saved_by_an_editor_is_read(check_file, encoding):
    source = mail("müller.de", cte="8bit").as_bytes().decode().replace("\n", "\r\n")
    assert urls(check_file(source.encode(encoding))) == {"https://xn--mller-kva.de/"}


@pytest.mark.parametrize("ending", ["", "<meta"])
def test_page_in_an_undeclared_windows_encoding_is_read_to_its_end(check_file, ending):
    page = f'<a href="https://müller.de/">Hallo</a>{ending}'.encode("cp1252")
    answer = check_file(page)
    assert (urls(answer), answer["complete"]) == ({"https://xn--mller-kva.de/"}, True)


def test_link_that_we_could_not_decode_is_no_all_clear(check_file):
    source = b"Content-Type: text/plain; charset=utf-8\n\nsee www.m\xfcller.de"
    assert "undecodable-link" in levels(check_file(source))


@pytest.mark.parametrize(
    "data",
    [
        b"".join(b"Content-Type:multipart/a;boundary=%d\n\n--%d\n" % (n, n) for n in range(2000)),
        slow(b"word " * 300_000),
        slow(b"<p>" * 50_001),
    ],
    ids=["deep", "long", "tags"],
)
def test_message_past_a_limit_is_refused(check_file, data):
    with pytest.raises(Refusal, match="too long or too intricate"):
        check_file(data)


@pytest.mark.parametrize("padding", [["x" * 1_000_001], slow(["x"] * 300)], ids=["long", "many"])
def test_mail_past_a_limit_is_read_in_part_and_says_so(check_file, padding):
    message = mail(LINK)
    for text in padding:
        message.add_attachment(text.encode(), "text", "plain")
    answer = check_file(bytes(message))
    assert (urls(answer), levels(answer)) == ({LINK}, {"message-cut": "warning"})


def test_unpacking_that_takes_too_long_is_ended(check_file, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_SECONDS", 0.001)
    with pytest.raises(Refusal, match="for at most"):
        check_file(LINK.encode())
