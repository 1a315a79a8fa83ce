import pytest

from shortener.fetcher import Download
from tests.support.webserver import Reply
from urlcore import analyze, executable_file

from .following import follow

BINARY = "application/octet-stream"


def fetch(server, path, kind, disposition="", status=200):
    headers = {"Content-Type": kind, "Content-Disposition": disposition}
    return follow(server.route(path, Reply(status, headers, "data")))


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ('attachment; filename="invoice.pdf.exe"', "invoice.pdf.exe"),
        ("ATTACHMENT;FileName = my file.exe ;", "my file.exe"),
        ("attachment; filename=a.pdf; filename*=UTF-8''%C3%BC.exe", "ü.exe"),
        ("attachment; filename*=iso-8859-1'de'%FC.exe; filename=a.pdf", "ü.exe"),
        ("attachment; filename*=hex''41; filename=a.exe", "a.exe"),
        ('attachment; x="; filename=a.pdf"; filename="a;\\"b.exe"', 'a;"b.exe'),
        ('attachment; filename="=?UTF-8?B?YS5leGU=?="', "a.exe"),
        ('attachment; filename="../../a%2Eexe. "', "a.exe"),
        ('inline; filename="a\u202efdp.e\u200bxe"', "a[U+202E]fdp.exe"),
        ("filename=" + "a" * 9000 + ".exe", "a" * 127 + "…" + "a" * 123 + ".exe"),
        ("attachment", "set up.exe"),
        ("", "set up.exe"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_a_download_has_the_name_that_a_browser_would_save(server, disposition, name):
    result = fetch(server, "/files/set%20up.exe", BINARY, disposition)
    assert (result.download, result.complete) == (Download(name, BINARY), True)
    assert executable_file(result.download.name).code == "executable-download"


@pytest.mark.parametrize(
    ("kind", "disposition", "status", "download"),
    [
        ("Application/PDF; a=b", "", 200, Download("doc", "application/pdf")),
        ("text/html", "attachment", 200, Download("doc", "text/html")),
        ("text/plain", "inline; filename=a.exe", 200, Download("a.exe", "text/plain")),
        ("text/html", "inline; filename=a.exe", 200, None),
        ("image/png", "", 200, None),
        ("text/plain", "inline; filename=a.js", 200, None),
        ("application/x-javascript", "", 200, None),
        ("application/json", "", 200, None),
        (BINARY, "attachment", 404, None),
        (BINARY, "attachment", 204, None),
    ],
)
def test_only_a_file_that_was_sent_is_a_download(server, kind, disposition, status, download):
    assert fetch(server, "/doc", kind, disposition, status).download == download


@pytest.mark.parametrize("name", ["update.js", "x.url", "x.img", "x.VHD", "x.vhdx", "x.rdp"])
def test_some_endings_are_programs_only_in_a_real_download(server, name):
    download = fetch(server, "/doc", BINARY, f"attachment; filename={name}").download
    assert executable_file(download.name, download.type).code == "executable-download"
    assert not analyze(f"https://example.org/{name}").findings


def test_a_program_is_also_known_by_its_type():
    assert ".apk" in executable_file("app", "application/vnd.android.package-archive").message
    assert executable_file("report.pdf", BINARY) is None
