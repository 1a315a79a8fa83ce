"""Pages that name another page, though their visitors stay or may go elsewhere."""

import pytest

from tests.support.webserver import Reply

from .following import follow
from .test_leading_on import ARTICLE, FULL, GO, read, script

LOGIN = "<form><input name=user><input type=password></form>"
NOTICE = "<p>You will be redirected in a few seconds. <a href=/end>Go now</a>"
EXTERNAL = "<script src=/a.js></script>"
COMPUTED = script("location.href = atob('L2V2aWw=')")


def refresh(delay):
    return f"<meta http-equiv=refresh content='{delay};url=/end'>"


def timer(delay, code=GO):
    return f"setTimeout(() => {{ {code} }}, {delay})"


NOSCRIPT = f"<noscript>{refresh(0)}</noscript>"
CASES = {
    "sign-in": [LOGIN + refresh(86400), LOGIN + refresh(5), LOGIN + script(timer(59000))],
    "refresh": [
        refresh(86400),
        refresh("9" * 5000),
        ARTICLE + refresh(20),
        ARTICLE + LOGIN + refresh(5),
        ARTICLE + NOSCRIPT,
        "Call us now" + NOSCRIPT,
        "<input name=card>" + refresh(20),
        FULL + refresh(20),
    ],
    "script": [
        NOSCRIPT + COMPUTED,
        NOSCRIPT + EXTERNAL,
        refresh(1) + COMPUTED,
        refresh(1) + script("if (phone) location = '/evil'"),
        refresh(1) + script("window.stop()"),
        refresh(20) + EXTERNAL,
        script(timer(59000)),
        script(timer(20000, timer(20000))),
        script(timer("wait")) + EXTERNAL,
        FULL + EXTERNAL,
        FULL + script("document.body.append(form())"),
        "<p>Redirecting. " + "Please wait a moment. " * 11 + EXTERNAL,
    ],
    "frame": [
        FULL + "<a href=/evil style='position:fixed;inset:0'></a>",
        "<object data=/end width=100% height=100%></object>",
        "<style>embed{width:100vw;height:100vh}</style><embed src=/end>",
    ],
    "": ["<embed src=/song width=300 height=40>", ARTICLE + "<object data=/chart></object>"],
    "meta-refresh /end": [
        NOTICE + refresh(5) + EXTERNAL,
        NOTICE + refresh(30),
        ARTICLE + "<input name=search>" + refresh(5),
        NOTICE + refresh(5) + script(f"setInterval(() => {{ if (!--left) {GO} }}, 1000)"),
        refresh(0) + script("location.replace('/end' + location.search + location.hash)"),
        NOSCRIPT + script(GO),
    ],
    "script /end": [NOTICE + script(timer(5000)) + EXTERNAL, NOTICE + script(timer("wait"))],
    "script /evil": [refresh(5) + script(timer(100, "location = '/evil'"))],
}


@pytest.mark.parametrize(
    ("html", "expected"),
    [(html, expected) for expected, pages in CASES.items() for html in pages],
    ids=lambda value: value.replace(ARTICLE, "ARTICLE")[:70],
)
def test_a_page_is_followed_only_to_where_its_visitors_go(html, expected):
    assert read(html) == expected


@pytest.mark.parametrize(
    ("delay", "kind", "body", "obstacle"),
    [
        (9999, "text/html", LOGIN, "sign-in"),
        (9999, "text/plain", "Call us now", "refresh"),
        (1, "text/html", COMPUTED, "script"),
    ],
)
def test_a_refresh_header_is_judged_with_its_page(server, delay, kind, body, obstacle):
    headers = {"Refresh": f"{delay};url={server.page('/bank', ARTICLE)}", "Content-Type": kind}
    result = follow(server.route("/", Reply(200, headers, body)))
    assert (result.obstacle, result.complete, server.targets) == (obstacle, False, ["/"])
