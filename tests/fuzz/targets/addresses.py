"""Input clean-up, and the analysis and lesson built on it. After 0xFF comes a base address."""

import re
from urllib.parse import urlsplit

import urlcore

SEEDS = [
    text.encode(errors="surrogateescape")
    for text in (
        " <www.müller.example/Grüße aus Wien.pdf?utm_source=a&b=%2525#x> ",
        "https://user:secret@exаmple.com:8443/a/../b/%2e%2E/c.exe",
        "hxxps[://]bank.com.example[.]org/\u202efdp.scr",
        "java\tscript:alert(1)",
        "http://0x7f.1/ https://[::ffff:10.0.0.1]:80\\x",
        "“https://xn--fa-hia.de。/\u200b”",
        "mailto:a@example.org?subject=a b",
        "../g;x?y#s\udcffhttp://a.example/b/c/d;p?q",
        "[a](https://example.org/a_(b)).",
        "example.org:8080/?a=1&amp;b=2",
    )
]


def check(data):
    text, _mark, base = (part.decode(errors="surrogateescape") for part in data.partition(b"\xff"))
    lesson = urlcore.anatomy(text, base or None)
    analysis = lesson.analysis
    assert analysis.url or analysis.error
    codes = [finding.code for finding in analysis.findings]
    assert len(codes) == len(set(codes))
    assert not analysis.error or analysis.error.code in codes
    shown = [finding.message for finding in analysis.findings]
    shown += [lesson.typed, lesson.iri, *(part.text for part in lesson.parts)]
    for each in shown:
        assert urlcore.visible(each) == each, "An invisible character reaches the reader."

    try:
        url = urlcore.normalize(text)
    except urlcore.InvalidUrl:
        return
    assert url.scheme in ("http", "https")
    assert not url.username
    assert not url.password
    assert re.fullmatch("[!-~]+", url.href), "It cannot go into a Location header."
    assert url.ip is None or urlcore.is_public_address(url.ip)
    assert urlcore.normalize(url.href).href == url.href
    assert urlcore.parse(url.display).host == url.host
    assert urlsplit(url.href).hostname == url.host.strip("[]"), "Another parser sees another host."
    assert urlcore.without_tracking(url).origin == url.origin
    if not base:
        assert analysis.url.href == url.href, "The explanation is about another address."
