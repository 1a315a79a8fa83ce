"""The HTML reader, with the Lexbor parser as the judge."""

import re

from selectolax.lexbor import LexborHTMLParser

import urlcore
from shortener.fetcher.markup import elements_of
from shortener.fetcher.pages import MAX_TITLE_LENGTH, read_page

SEEDS = [
    b'<!doctype html><title>A &amp; B</title><meta http-equiv=refresh content="0;url=/a?b&copy=1">',
    b"<base href='//example.net/'><!-- <meta a> --!><META HTTP-EQUIV='Refresh' content=1,b/>",
    b"<script><!--<script></script><meta a=1></script><meta b=&#x41;&#66&lt>",
    b"<meta charset=latin1><title>\xe4</title ><textarea><meta a></textarea><?x <meta b>",
    b"<svg><title>a</title><p><noscript><meta a></noscript><template><meta b></template>",
    b"<style><meta a></style/><xmp></xmp><meta a=1 a=2 =b c='>'><plaintext><meta d>",
    rb"<script>window.opener=null;top.location.replace('\/a\x41\u0042')//b</script>",
    b"<script>function f(){if(a)return;location=`/${b}`}x=/[/]'/;setTimeout('f()',9)</script>",
    b"<body onload=go()><script>const go=()=>{try{location.href='/a'}catch(e){}}</script>",
    b"<p><meta",
    b"<frameset rows='100%,*'><frame src=/a><frame src=about:blank></frameset>",
    b"<style>#a{width:100%;height:100vh}</style><iframe id=a src=//example.net></iframe>",
    b"<title>Sign in</title><h1>Just a moment...</h1><input type=password>",
]
URL = urlcore.parse("https://example.org/dir/page")
# Here the tree decides what counts or in which order, and the reader builds none.
NEEDS_A_TREE = re.compile("<(svg|math|template|noscript|select|frameset|table)", re.IGNORECASE)


def check(data):
    page = read_page(data, None, URL)
    assert len(page.title) <= MAX_TITLE_LENGTH
    assert urlcore.visible(page.title) == page.title
    assert page.title.encode() or not page.title
    assert bool(page.target) == bool(page.via)
    assert not (page.target and page.obstacle)
    if page.target:
        assert urlcore.parse(page.target.href) == page.target
    assert read_page(data, None, URL, whole=False).via != "script"

    source = data.decode(errors="replace").replace("\r", "\n")
    if not NEEDS_A_TREE.search(source):
        found = [each for each in elements_of(source) if each.name in ("meta", "base", "title")]
        ours = [(each.name, _plain(each.attributes)) for each in found]
        nodes = LexborHTMLParser(source).css("meta, base, title")
        assert ours == [(node.tag, _plain(node.attributes)) for node in nodes], ascii(source)


def _plain(attributes):
    """Only the attributes that decide where a page leads."""
    return {name: attributes.get(name) or "" for name in ("http-equiv", "content", "href")}
