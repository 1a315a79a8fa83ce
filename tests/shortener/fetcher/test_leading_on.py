"""Pages that lead on by a script or a frame, and pages that only look as if they did."""

import pytest

from shortener.fetcher import Hop
from shortener.fetcher.pages import read_page
from urlcore import parse

from .following import ending, follow

URL = parse("https://site.test/page")
ARTICLE = "<title>Bees</title>" + "<p>Bees tell each other where flowers are by dancing.</p>" * 20
GO = "location.href = '/end'"
FULL = "<iframe src=/end width=100% height=100%></iframe>"


def script(code):
    return f"<script>{code}</script>"


def read(html, **options):
    page = read_page(html.encode(), None, URL, **options)
    return f"{page.via} {page.target.path}" if page.target else page.obstacle


@pytest.mark.parametrize(
    "code",
    [
        'location="/end"',
        "window.top.location.href = `/end`;",
        "document.location.assign('end')",
        r'window.opener = null; self.location.replace("https:\/\/site.test\/\x65\u006ed")',
        f"<!--\n{GO}\n//-->",
        f"<!--\n{GO}\n-->",
        f"//<![CDATA[\nvar a = 1\n{GO}\n//]]>",
        f"a = /['/]/, b = 4 / 2, {GO}",
        f"if (a) {{ b() }} {GO}",
        f"/* location = '/no' */ log(\"location = '/no'\"); {GO}",
        f"setTimeout(function () {{ {GO}; }}, 3 * 1000)",
        f"var timer = window.setTimeout(() => {GO}, 3e3)",
        f'setTimeout("{GO}", 0)',
        f"setTimeout(go, 9); function go()\n{{ {GO} }}",
        f"const go = () => {{ {GO} }}\ngo()",
        f"window.onload = function () {{ {GO} }}",
        f"document.addEventListener('DOMContentLoaded', e => {{ {GO} }})",
        f"$(document).ready(function () {{ {GO} }})",
        f"(function () {{ try {{ {GO} }} catch (e) {{}} }})()",
        f"(function () {{ {GO} }}())",
        f"!function () {{ {GO} }}()",
        f"button.onclick = function () {{ {GO}; return false }}; {GO}",
    ],
)
def test_a_literal_address_is_followed_but_never_on_an_ordinary_page(code):
    assert read(script(code)) == "script /end"
    assert read(ARTICLE + script(code)) == "script"


@pytest.mark.parametrize(
    "code",
    [
        f"if (a) {GO}",
        f"if (a)\n{GO}",
        f"if (a) {{ {GO} }}",
        f"if (a) b()\nelse\n{GO}",
        f"if (a) b(), {GO}",
        f"a &&\n({GO})",
        f"a ? b() : {GO}",
        f"switch (a) {{ case 1: {GO} }}",
        f"(function () {{ if (a) return; {GO} }})()",
        f"(function () {{ if (a) {{ if (b) {{ return }} c() }} {GO} }})()",
        f"try {{ a() }} catch (e) {{ {GO} }}",
        f"function go() {{ {GO} }}",
        f"button.addEventListener('click', () => {{ {GO} }})",
        f"document.addEventListener('click', () => {{ {GO} }})",
        f"setTimeout(() => {{ {GO} }}, 30 * 60 * 1000)",
        "if (top != self) top.location = self.location",
        "place.location = '/end'",
        "(function () { var a = 1, location = '/end' })()",
        "location.reload()",
        "location = '#top'",
        "eval(atob('bG9jYXRpb24='))",
        f"{GO}; }}",
        f"a = `${{`; {GO}; `}}`",
    ],
)
def test_a_script_that_may_not_lead_on_is_an_obstacle_only_on_a_near_empty_page(code):
    assert read(script(code)) == "script"
    assert read(ARTICLE + script(code)) == ""


@pytest.mark.parametrize(
    "code",
    [
        "location = '/e' + 'nd'",
        "location = '/e'\n+ 'nd'",
        "location.replace(`/${a}`)",
        "location.replace(atob('L2VuZA=='))",
        "location = 'http://['",
        f"if (phone) location = '/app'; {GO}",
        f"{GO}; location.pathname = '/other'",
        "document.forms[0].submit()",
    ],
)
def test_an_unclear_address_is_an_obstacle_on_any_page(code):
    assert read(script(code)) == read(ARTICLE + script(code)) == "script"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>Tiny</title>Hello", ""),
        (script(f"// {GO}"), ""),
        (script(f'var hint = "{GO}"; console.log("hello")'), ""),
        (f"<!-- {script(GO)} --><template>{script(GO)}</template>", ""),
        (f"<script type=application/ld+json>{GO}</script>", ""),
        (f'<button onclick="{GO}">Go</button>', ""),
        (f'<body onload="{GO}">', "script /end"),
        ("<body onload=go()>" + script(f"function go() {{ {GO} }}"), "script /end"),
        ("<base href=/dir/>" + script("location = 'end'"), "script /dir/end"),
        ("<script src=/count.js></script>" + script(GO), "script /end"),
        ("We have moved. " + "Please update your bookmarks. " * 10 + script(GO), "script /end"),
        ("<meta http-equiv=refresh content=0;/end>" + script(GO), "meta-refresh /end"),
        ("<meta http-equiv=refresh content=9;/decoy>" + script(GO), "script /end"),
        (
            "<meta http-equiv=refresh content=0;/first>" + script(f'setTimeout("{GO}", 900)'),
            "meta-refresh /first",
        ),
        ("<div id=app></div><script src=/app.js></script>", "script"),
        (f"<script src=/app.js>{GO}</script>", "script"),
        ("<img src=x onerror=go()>", "script"),
        (f"<svg>{script(GO)}</svg>", "script"),
        (script("document.cookie = 'a=b'; location = '/page'"), "script"),
        (ARTICLE + "<script src=/count.js></script>", ""),
        ("<frameset><frame src=/end><noframes>" + ARTICLE, "frame /end"),
        ("<frameset rows='100%,*'><frame src=/end><frame src=/blank></frameset>", "frame /end"),
        ("<frameset cols='20%,*'><frame src=/menu><frame src=/end></frameset>", "frame"),
        ("<frameset><frame src=/page></frameset>", "frame"),
        (FULL, "frame /end"),
        (FULL + "<iframe src=/count width=0 height=0></iframe>", "frame /end"),
        ("<iframe src=/end style='border:0; WIDTH: 100vw;height:100vh'></iframe>", "frame /end"),
        ("<style>body,#f{width:100%;height:100%}</style><iframe id=f src=/end>", "frame /end"),
        (FULL + FULL, "frame"),
        ("<iframe src=/end></iframe>", "frame"),
        ("<iframe srcdoc=x src=/end width=100% height=100%></iframe>", "frame"),
        ("<iframe src=/video width=560 height=315></iframe>", ""),
        (f"<noscript>{FULL}</noscript>", ""),
        (ARTICLE + FULL, ""),
        (ARTICLE + "<iframe src=/end style='position:fixed;width:100%;height:100%'>", "frame"),
    ],
    ids=lambda value: value.replace(ARTICLE, "ARTICLE")[:70],
)
def test_only_a_page_whose_job_is_to_lead_on_is_followed(html, expected):
    assert read(html) == expected


def test_a_page_that_was_cut_short_is_not_taken_for_an_empty_one():
    assert read(script(GO), whole=False) == read("<p>Hi", whole=False) == "unread"
    assert read(ARTICLE, whole=False) == ""


@pytest.mark.parametrize(
    "code",
    [
        "{" * 9000 + GO + "}" * 9000,
        "".join(f"function f{n}(){{f{n + 1}();f{n + 1}()}}" for n in range(900)) + "f0()",
        "function f() { f() } f()",
        *(unit * (32_000 // len(unit)) for unit in ["/[", "/*", "'\\", "top.", "location=", "a=>"]),
    ],
    ids=lambda code: code[:12],
)
def test_a_hostile_script_is_survived(code):
    assert read(script("a();" + code)) == "script"


def test_scripts_and_frames_are_hops(server):
    start = server.page("/", script("location.replace('/frame')"))
    frame, end = server.page("/frame", FULL), server.page("/end", ARTICLE)
    result = follow(start)
    assert result.hops[1:] == (Hop(frame, 200, "script"), Hop(end, 200, "frame"))
    assert (result.complete, result.title) == (True, "Bees")


def test_a_script_leads_only_where_a_redirect_may(server, forbidden):
    result = follow(server.page("/", script("location = 'javascript:alert(1)'")))
    assert (*ending(result), result.hops[-1].via) == ("refused", "scheme", "script")
    result = follow(server.page("/", script(f"location = '{forbidden.url()}'")))
    assert (*ending(result), forbidden.requests) == ("refused", "address-not-allowed", [])
