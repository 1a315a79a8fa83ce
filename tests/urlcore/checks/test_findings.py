import pytest

from tests.urlcore.data import alarms, codes
from urlcore import analyze, is_shared_host, parse

FIRES = {
    "lookalike-host": """
        gооgle.com microsοft.com exаmple.org xn--80ak6aa92e.com аррӏе.ru
        есо.net οικο.com ɡoogle.com exɑmple.org ạpple.com päypal.de
        paypaı.com paypa1.com paypaI.com rnicrosoft.com g00gle-login.net
        bank.com⁄login.example.org bank.comノlogin.example.org a·b.com
        bank‐login.com gօogle.com ꮃꮃꮃ.com pаypal.example.org pаypal.com.
        a๑1.com ｅхample.org examp1๐.com ex\u0301\u0301ample.com αрр.com
    """,
    "obfuscated-host": """
        http://0xC3.0106.232.194 http://195.70.59586 ex%61mple.org
        ⓔxample.org 𝐞xample.org [::ffff:8.8.8.8]
        https://example.org\\@example.net/
    """,
    "ip-host": "195.70.232.194 [2606:2800::1] 10.0.0.1",
    "misleading-subdomain": """
        paypal.com.example.net www.sparkasse.de.example.net
        hausbank.at.example.net bbc.co.uk.example.net
        login.bank.com.au.example.net paypal.com-secure.net
        paypal.com-login.example.net irs.gov.example.net
        www-paypal-com.example.net paypal-login.example.net
        wikipedia.org.example.net paypal.com.github.io
        müller.de.login.example.net www.orf.at.example.net
        example.org.example.net post.ch.secure-login.net
        login.microsoftonline.com.example.net bank.com.example.net
        mail.google.com.example.net
    """,
    "not-idna2008": "☃.net 💩.la xn--a.com ä-.com",
    "outside-registry-rules": """
        straße.at straße.ch straße.li škoda.ch łódź.at ș.de 日本.de www.ß.co.at
    """,
    "idna-deviation": "straße.de xn--fa-hia.de οδός.gr نامه\u200cای.com",
    "invisible-character": """
        exam\u200bple.org exam\u00adple.org example.org/a%E2%80%AEb
        example.org/?a\u2066b example.org/a\u200db example.org/a\u3164b
        \u202eexample.org example.org/a\U000e0041b
    """,
    "executable-download": """
        a.org/Setup.EXE?x=1 a.org/a%2Eexe a.org/a.msi. a.org/a.apk#x
        a.org/a.exe;id=1 a.org/get?file=a.scr a.org/invoice.pdf.js
        github.com/a/b/releases/download/1/a.dmg a.org/a.ex%E2%80%8Be
    """,
    "shortener-host": "t.co/a www.tinyurl.com/a BIT.LY./a a.page.link/b",
    "shared-host": "docs.google.com/forms/1 a.github.io s3.amazonaws.com/a a.sharepoint.com",
    "double-encoding": "a.org/%252F a.org/?q=%25c3",
}
QUIET = {
    "outside-registry-rules": "škoda.at cœur.ch łódź.de straße.de пример.example.at straße.com",
    "double-encoding": "a.org/100%25 a.org/100%25%20off",
    "shared-host": "www.google.com example.co.uk 195.70.232.194",
    "obfuscated-host": "195.70.232.194 [2606:2800:0:0:0:0:0:1] EXAMPLE.org 日本語。jp",
}
HONEST = """
    bücher.de GRÜSSE.com straße.de café.fr ışık.com.tr þjóð.is äpple.se
    tiếngviệt.vn col·legi.cat пример.com сахар.рф оса.ru сахар.com.ua
    яндекс.рус ελλάδα.gr ελληνικά.com οικο.gr νερό.com ภาษาไทย.com น้ำ.ไทย
    ทีเอชนิค.th 日本語.jp ドメイン名例.jp ラーメン.com ソニーstore.jp tシャツ.jp 東京2020.jp
    サーバー1.jp 中文.中国 한국어.kr abc한국.com مثال.إختبار موقع.com עברית.com भारत.com
    հայաստան.am نامه\u200cای.com azərbaycan.az ノート.jp スーパーabc.jp 第1回.jp
    app.dev.example.com ftp.de.debian.org mirror.us.leaseweb.net
    www.cs.uni.edu www.net.in.tum.de apple.stackexchange.com
    google.github.io accounts.google.com login.microsoftonline.com
    api.org.example.com s3.eu-west-1.amazonaws.com shop.de.example.com
    login.eu.example.com www.example.com.au news.bbc.co.uk cs.ac.example.edu
    r3---sn-a.googlevideo.com secure.paypal.com bit.ly youtu.be/a
    notbit.ly/a github.com/mrdoob/three.js github.com/a/b/blob/main/run.sh
    en.wikipedia.org/wiki/Cmd.exe web.archive.org/web/2020/example.com
    a.org/exe a.org/?q=a.exe a.org/a.tar.gz a.org/a.exe/help
    a.org/می\u200cخواهم a.org/👩\u200d💻 a.org/❤\ufe0f a.org/a%E3%80%80b
    a.org/?text=a%0Ab \u200bhttps://example.org/\u200e
    a.org/packages/three.js
"""


def pairs(table):
    return [(code, text) for code, texts in table.items() for text in texts.split()]


@pytest.mark.parametrize(("code", "text"), pairs(FIRES))
def test_a_finding_fires_on_its_whole_kind(code, text):
    assert code in codes(text)


@pytest.mark.parametrize(("code", "text"), pairs(QUIET))
def test_a_finding_stays_quiet_on_its_near_misses(code, text):
    assert analyze(text).error is None
    assert code not in codes(text)


@pytest.mark.parametrize("text", HONEST.split())
def test_an_honest_address_raises_no_alarm(text):
    assert alarms(text) == set()


def test_a_deviation_names_where_older_programs_go():
    assert any("fass.de" in finding.message for finding in analyze("faß.de").findings)


def test_a_host_is_shared_only_where_strangers_publish():
    assert is_shared_host(parse("https://sites.google.com/view/a"))
    assert not is_shared_host(parse("https://sites.google.com.example.net/"))
