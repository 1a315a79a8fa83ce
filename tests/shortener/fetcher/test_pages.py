import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from shortener.fetcher.markup import elements_of
from shortener.fetcher.pages import read_page
from urlcore import parse

URL = parse("https://site.test/dir/page")


def meta(content):
    return f'<meta http-equiv="refresh" content="{content}">'


GO = meta("0;url=go")


@pytest.mark.parametrize(
    ("html", "path"),
    [
        *((meta(text), "/dir/go") for text in ["0,go", " 1.5 go", ".5;URL = 'go'x", "0; 'go"]),
        *((meta(text), None) for text in ["", "url=go", "-1;go", "0go", "٣;go", "0;//["]),
        (meta("0;urlgo"), "/dir/urlgo"),
        (meta("0;go;on"), "/dir/go;on"),
        (meta("0;go?a&amp;b&copy=1&#99;"), "/dir/go?a&b&copy=1c"),
        ("<META CONTENT=0;go HTTP-EQUIV=Refresh content=0;no>", "/dir/go"),
        (meta("invalid") + GO + meta("0;later"), "/dir/go"),
        (meta("5") + GO, None),
        ("<base><base href=/one/><base href=/two/>" + GO, "/one/go"),
        (GO + "<base href=/late/>", "/dir/go"),
        ("<base href=javascript:x>" + GO, "/dir/go"),
        (f"<noscript>{GO}</noscript>", "/dir/go"),
        (f"<noscript>{meta('0;decoy')}</noscript>{GO}", "/dir/go"),
        (f"<!-->{GO}", "/dir/go"),
        (f"<svg><style>{GO}", "/dir/go"),
        (f"<!-- > {GO} -->", None),
        (f"<a title='{GO}'>", None),
        (f"<script><!--<script></script>{GO}</script>", None),
        *((f"<{tag}>{GO}</{tag}>", None) for tag in ["script", "style", "template", "textarea"]),
        (GO[:-1], None),
    ],
)
def test_meta_refresh_follows_the_html_standard(html, path):
    target = read_page(html.encode(), None, URL).target
    assert (target and target.href) == (path and f"https://site.test{path}")


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (b"<title>\n A  &amp;\t<b> </title><title>B</title>", "A & <b>"),
        (b"<svg><title>Icon</title></svg><title>Page</title>", "Page"),
        (
            b"<meta charset=utf-8><title>\0&#0;&#xD800;\xff&#" + b"9" * 5000 + b";</title>",
            "\ufffd" * 5,
        ),
        ("<title>a\u202eb</title>".encode(), "a[U+202E]b"),
        (b"<title>" + b"a" * 999, "a" * 299 + "…"),
        (b"<meta charset=utf-16><title>Plain</title>", "Plain"),
        ("<title>Wide</title>".encode("utf-16"), "Wide"),
        (b"<title>Cut</title><meta", "Cut"),
        ("<title>Grüße</title>ü".encode()[:-1], "Grüße"),
        ("<title>Wide</title>.".encode("utf-16")[:-1], "Wide"),
        ("<title>„Grüße“</title>".encode("cp1252"), "„Grüße“"),
        ("<meta charset=iso-8859-1><title>5 €</title>".encode("cp1252"), "5 €"),
        ("<?xml version='1.0' encoding='koi8-r'?><title>Мир</title>".encode("koi8-r"), "Мир"),
        ("<meta charset=koi8-r><title>Мир</title>".encode("utf-8-sig"), "Мир"),
        *(
            (b"<meta charset=%b><title>+AGE-</title>" % name, "+AGE-")
            for name in (b"utf-7", b"cp037", b"punycode", b"iso-2022-kr")
        ),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_the_title_is_short_plain_and_storable(body, title):
    assert read_page(body, None, URL).title == title


@pytest.mark.parametrize(
    "markup",
    [
        "<meta http-equiv=refresh content='0;url={}'>",
        "<script>location = '{}'</script>",
        "<frameset><frame src='{}'></frameset>",
    ],
)
@pytest.mark.parametrize(("charset", "query"), [("latin1", "%FC"), ("utf-8", "%C3%BC")])
def test_a_query_is_sent_in_the_encoding_of_its_page(markup, charset, query):
    page = read_page(markup.format("/ü?ü#ü").encode(charset), f"text/html;charset={charset}", URL)
    assert page.target.href == f"https://site.test/%C3%BC?{query}#%C3%BC"


@pytest.mark.parametrize("unit", ["<div>", "<b a=1><p>x", "<a ", "<!--", "<!", "<a b='", "&a", "<"])
def test_a_full_page_of_hostile_markup_is_survived(unit):
    body = "<title>Still here</title>" + unit * (256 * 1024 // len(unit))
    assert read_page(body.encode(), None, URL).title == "Still here"


PIECES = [
    *("<meta a=1>", "<meta ", "<base ", " b", "=", "'", '"', ">", "/", "<", "</", "<p>", "<?", " "),
    *("<!--", "-->", "--!>", "-", "<!", "<script>", "</script>", "<style>", "</STYLE ", "&amp"),
    *("<textarea>", "</textarea>", "<template>", "</template>", "<title>", "</title>", ";", "x"),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_the_same_elements_are_found_as_by_a_full_html_parser(html):
    expected = [
        (node.tag, {name: value or "" for name, value in node.attributes.items()})
        for node in LexborHTMLParser(html).css("meta, base, title")
    ]
    found = [each for each in elements_of(html) if each.name in ("meta", "base", "title")]
    assert [(each.name, each.attributes) for each in found] == expected
